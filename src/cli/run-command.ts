import type { Command } from "commander";
import { llmProviders } from "../llm/index.js";
import { toolRegistry } from "../tools/index.js";
import { type AgentFlags, chooseAgent } from "./choose-agent.js";
import type { ExitCode } from "./exit-codes.js";
import { findTask } from "./find-task.js";
import { MAX_TASK_MIB, readTask } from "./read-task.js";
import { showRun } from "./show-run.js";
import type { Terminal } from "./terminal.js";

interface RunFlags extends AgentFlags {
  readonly json?: boolean;
}

const MORE_HELP = `
With no --agent and no --provider the run is offline: a mock model answers or,
with --tool, each "<tool>: <argument>" line of the task is run in order.
The answer goes to standard output, and progress to standard error.

Examples:
  spineagent run "calc: 2+3" --tool calc
  spineagent run "What is 17% of 2340?" --provider openai:gpt-4o --tool calc
  spineagent run - --agent ./agents.ts#support --json < ticket.txt

Exit codes: 0 done, 1 failed, 2 bad usage, 3 paused, 130 interrupted.`;

const KEY_REMEDY = "--base-url sends no key. To send one, set OPENAI_BASE_URL and OPENAI_API_KEY in its place.\n";

export function addRunCommand(program: Command, terminal: Terminal, finish: (code: ExitCode) => void): void {
  program
    .command("run")
    .description("give a task to an agent and print its answer")
    .usage("<task> [options]")
    // Optional to the parser only, because --tool may have taken it.
    .argument("[task]", `what to do, or - to read it from standard input (up to ${MAX_TASK_MIB} MiB)`)
    .option("--agent <file[#export]>", "run an agent that a JavaScript or TypeScript file exports")
    .option(
      "--provider <spec>",
      `the model, as name or name:model (${llmProviders.names().join(", ")}); with --agent, it replaces every model`,
    )
    .option("--base-url <url>", "the address of the provider's API, for a server that needs no key")
    .option("--tool <spec...>", `tools to offer (${toolRegistry.names().join(", ")}); may be repeated`)
    .option("--json", "print the result as one JSON document, for a failure too")
    .addHelpText("after", MORE_HELP)
    .action(async (positional: string | undefined, flags: RunFlags) => {
      const { argument, tool } = findTask(positional, flags.tool ?? [], program.args);
      // The agent comes first, so that a wrong flag is reported before anyone types a task.
      const { agent, hooks } = await terminal.untilStopped(chooseAgent({ ...flags, tool }));
      const task = await terminal.untilStopped(readTask(argument, terminal));
      const keyless = flags.baseUrl !== undefined && /^\s*openai\b/i.test(flags.provider ?? "");
      const remedies = keyless ? new Map([["auth", KEY_REMEDY]]) : undefined;
      finish(await showRun(agent, task, { hooks, terminal, json: flags.json, remedies }));
    });
}
