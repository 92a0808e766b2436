import { type Agent, type AgentResult, isSpineError, type StepOptions, stream } from "../core/index.js";
import { AnswerPrinter } from "./answer-printer.js";
import { EXIT, type ExitCode } from "./exit-codes.js";
import { printError, printJson, printPending } from "./print-result.js";
import { progressLine } from "./progress.js";
import type { Terminal } from "./terminal.js";
import { ToolFailures } from "./tool-failures.js";

export interface ShowOptions extends Omit<StepOptions, "signal"> {
  readonly terminal: Terminal;
  readonly json?: boolean;
  /** By error code: what to do about it on a command line, where the error's own advice is for code. */
  readonly remedies?: ReadonlyMap<string, string>;
}

/** Runs one step in view of the user, and gives the exit code for how it ended. */
export async function showRun(agent: Agent, task: string, options: ShowOptions): Promise<ExitCode> {
  const { terminal, json, remedies, hooks = [], ...step } = options;
  const answer = new AnswerPrinter((text) => json || terminal.out(text));
  const failures = new ToolFailures();
  const events = stream(agent, task, { ...step, hooks: [...hooks, answer.hook], signal: terminal.signal });

  let result: AgentResult;
  try {
    for await (const event of events) {
      answer.see(event);
      failures.see(event);
      const line = progressLine(event);
      if (line && !terminal.stop) terminal.err(line);
    }
    result = failures.judge(await events.result);
  } catch (error) {
    if (!isSpineError(error) || !error.result) throw error;
    result = error.result;
  }

  const { stop } = terminal;
  if (stop && !stop.error) return stop.exitCode;
  if (stop?.error && stop.exitCode === EXIT.failed && result.status === "cancelled") {
    result = { ...result, status: "failed", error: stop.error.toJSON() };
  }
  answer.finish(result.ok ? result.output : undefined);
  if (json) printJson(terminal, result);
  if (result.ok) return EXIT.done;
  if (result.status === "paused") {
    printPending(terminal, result.pending);
    return EXIT.paused;
  }
  printError(terminal, result.error);
  terminal.err(remedies?.get(result.error.code) ?? "");
  return stop?.exitCode ?? EXIT.failed;
}
