import type { ErrorInfo, Pending } from "../core/index.js";
import { printableJson, printableName, printableText } from "./printable.js";
import type { Terminal } from "./terminal.js";

export function printJson(terminal: Terminal, result: object): void {
  terminal.out(`${toDocument(result)}\n`);
}

/** An `output` schema may turn `value` into something that JSON cannot hold. The text is still in `output`. */
function toDocument(result: object): string {
  try {
    return JSON.stringify(result);
  } catch {
    return JSON.stringify({ ...result, value: undefined });
  }
}

export function printError(terminal: Terminal, { code, message }: ErrorInfo): void {
  const label = code === "bad_usage" ? "error" : `error (${printableName(code)})`;
  terminal.err(`${label}: ${printableText(message)}\n`);
}

export function printPending(terminal: Terminal, pending: readonly Pending[]): void {
  terminal.err("The run is paused. It waits for:\n");
  for (const { id, kind, tool, input } of pending) {
    terminal.err(`  ${id}  ${kind}${tool ? ` of ${printableName(tool)}` : ""}: ${printableJson(input)}\n`);
  }
}
