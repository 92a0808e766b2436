#!/usr/bin/env node
import { runProgram } from "./program.js";
import { Terminal } from "./terminal.js";

const terminal = new Terminal();
await terminal.exit(await runProgram(process.argv.slice(2), terminal));
