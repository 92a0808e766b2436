import type { ErrorInfo } from "../core/index.js";
import { printableName, printableProse, printableText } from "./printable.js";
import type { Terminal } from "./terminal.js";

export function printJson(terminal: Terminal, result: object): void {
  // JSON leaves some control characters as they are. Their escapes parse to the same value.
  terminal.out(`${printableProse(toDocument(result))}\n`);
}

/** An `output` schema may turn `value` into something that JSON cannot hold. The text is still in `output`. */
function toDocument(result: object): string {
  try {
    return JSON.stringify(result);
  } catch {
    return JSON.stringify({ ...result, value: undefined });
  }
}

export function printError(terminal: Terminal, { code, message }: Pick<ErrorInfo, "code" | "message">): void {
  const label = code === "bad_usage" ? "error" : `error (${printableName(code)})`;
  terminal.err(`${label}: ${printableText(message)}\n`);
}
