import { decodeText } from "./decode-text.js";
import type { Terminal } from "./terminal.js";
import { UsageError } from "./usage-error.js";

export const MAX_TASK_MIB = 10;

/** The task that an argument stands for: itself, or standard input for `-`. */
export async function readTask(argument: string, terminal: Terminal): Promise<string> {
  const piped = argument === "-";
  if (piped && process.stdin.isTTY) {
    terminal.err(
      `Type the task, then ${process.platform === "win32" ? "Ctrl+Z and Enter" : "Ctrl+D"} on a new line.\n`,
    );
  }
  const task = piped ? decodeText(await readInput()) : argument;
  if (task.trim() !== "") return task;
  throw new UsageError(
    piped ? "The task is empty: standard input held no text. Pipe the task in." : "The task is empty. Say what to do.",
  );
}

async function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_TASK_MIB * 2 ** 20) {
      throw new UsageError(
        `Standard input is over ${MAX_TASK_MIB} MiB. Shorten the task, or let a tool read the data.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
