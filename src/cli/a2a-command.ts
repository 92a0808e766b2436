import type { Command } from "commander";
import type { ExitCode } from "./exit-codes.js";
import type { Terminal } from "./terminal.js";

export function addA2ACommand(_program: Command, _terminal: Terminal, _finish: (code: ExitCode) => void): void {}
