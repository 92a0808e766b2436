import { type Agent, abandon, messageOf, SpineError } from "../core/index.js";
import { flagsFor, namesAgent } from "./agent-recipe.js";
import { type AgentFlags, chooseAgent } from "./choose-agent.js";
import { EXIT, type ExitCode } from "./exit-codes.js";
import type { OpenStore } from "./open-store.js";
import { printJson } from "./print-result.js";
import { printableLine, printableText } from "./printable.js";
import { getRun, type PrincipalFlags, principalFor, type SavedRun } from "./saved-run.js";
import { standIn } from "./stand-in.js";
import type { Terminal } from "./terminal.js";

export interface AbandonFlags extends AgentFlags, PrincipalFlags {
  readonly json?: boolean;
}

export async function abandonRun(
  opened: OpenStore,
  terminal: Terminal,
  flags: AbandonFlags,
  runId: string,
): Promise<ExitCode> {
  const saved = await getRun(opened, runId, terminal);
  const principal = principalFor(saved, flags);
  const { agent, warning } = await terminal.untilStopped(agentOf(saved, flags, terminal));
  const result = await abandon(agent, { store: opened.store, runId, principal, signal: terminal.signal });
  if (result.ok) {
    const message = `The run has completed, so there is nothing to abandon. "runs resume" prints its answer.`;
    throw new SpineError("invalid_state", message, { context: { runId } });
  }
  if (warning) terminal.err(`warning: ${printableText(warning)}\n`);
  if (flags.json) printJson(terminal, { ok: true, runId, status: "abandoned", result });
  else terminal.out(`Abandoned ${printableLine(runId)}.\n`);
  return EXIT.done;
}

/** The agent only rebuilds the conversation, so code that is gone does not keep a run from being abandoned. */
async function agentOf(
  saved: SavedRun,
  flags: AgentFlags,
  terminal: Terminal,
): Promise<{ agent: Agent; warning?: string }> {
  if (saved.finished) return { agent: standIn(saved) };
  const without = (why: string) => ({
    agent: standIn(saved),
    warning: `The run's agent was not loaded, so the messages of its result hold only the task. ${why}`,
  });
  try {
    const chosen = flagsFor(saved, flags);
    return chosen ? await chooseAgent(chosen, terminal) : without("A program began it, and no --agent was given.");
  } catch (error) {
    if (namesAgent(flags)) throw error;
    return without(messageOf(error));
  }
}
