import { createInterface } from "node:readline";
import { ReadStream } from "node:tty";
import { sleep } from "../core/index.js";
import type { Terminal } from "./terminal.js";

/** Long enough to read what the terminal has buffered. */
const DRAIN_MS = 25;

let reopened: ReadStream | undefined;

/** Whether a person can both see a prompt and reply to it. */
export const canPrompt = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** A task that was typed for `-` has ended standard input, though the terminal is still there. */
function keyboard(): ReadStream {
  if (!process.stdin.readableEnded) return process.stdin;
  reopened ??= new ReadStream(0);
  return reopened;
}

/** One line from the person, or `undefined` after Ctrl+D, Ctrl+C or any other stop. */
export async function readLine(prompt: string, terminal: Terminal): Promise<string | undefined> {
  const input = keyboard();
  // What was typed before the question appeared is no reply to it: a spare "y" must not approve the next call.
  const drop = (keys: Buffer | string) => keys.includes("\x03") && terminal.interrupt();
  input.setRawMode(true).on("data", drop).resume();
  await sleep(DRAIN_MS);
  input.off("data", drop);

  const lines = createInterface({ input, output: process.stderr, prompt, historySize: 0, signal: terminal.signal });
  const reply = await new Promise<string | undefined>((resolve) => {
    lines.once("line", resolve).once("close", () => resolve(undefined));
    lines.once("SIGINT", () => terminal.interrupt());
    lines.prompt();
  });
  lines.close();
  if (reply === undefined) terminal.err("\n");
  return reply;
}
