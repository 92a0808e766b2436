import type { Agent, AgentResult, CompletedResult, FailedResult, StepOptions, Unchecked } from "./agent.js";
import { checkPrincipal } from "./attempt.js";
import { checkConfig } from "./checks.js";
import { FROM_STORE, type StoredOptions } from "./durable.js";
import { isSpineError } from "./errors.js";
import { anyAgent } from "./performer.js";
import { readHeader } from "./recording.js";
import type { RunStore } from "./run-store.js";
import { startStep } from "./start.js";
import { checkStore, loadRun, noSuchRun } from "./store-calls.js";

export interface ResumeOptions<Context = Unchecked> extends Omit<StepOptions<Context>, "history" | "resume" | "run"> {
  readonly store: RunStore;
  readonly runId: string;
}

/**
 * Goes on with a stored run, whether it paused, failed or lost its runner, and settles as `step` does. The task,
 * history and budget come from the store; give `context`, `principal` and `hooks` again.
 */
export function resume<Value, Context>(
  agent: Agent<Value, Context>,
  options: ResumeOptions<Context>,
): Promise<AgentResult<Value>> {
  return reenter(agent, options, "resume") as Promise<AgentResult<Value>>;
}

/**
 * Ends a stored run for good: what is pending is denied, and no model, tool or effect runs. The result is `cancelled`,
 * with a valid history. A run that has already completed is left as it is, and its result given.
 */
export async function abandon<Value, Context>(
  agent: Agent<Value, Context>,
  options: Omit<ResumeOptions<Context>, "decisions">,
): Promise<FailedResult | CompletedResult<Value>> {
  try {
    return (await reenter(agent, { ...options, decisions: undefined }, "abandon")) as CompletedResult<Value>;
  } catch (error) {
    if (isSpineError(error) && error.context.abandoned && error.result) return error.result;
    throw error;
  }
}

async function reenter(agent: Agent, options: ResumeOptions, purpose: "resume" | "abandon"): Promise<AgentResult> {
  const performer = anyAgent(agent);
  const store = checkStore(options?.store);
  checkConfig(typeof options.runId === "string", `${purpose}() needs the runId of the stored run.`);
  const stored = await loadRun(store, options.runId, options.signal);
  if (!stored) throw noSuchRun(options.runId);
  const { task, direct, principalId } = readHeader(stored.entries);
  checkPrincipal(principalId, options);
  const marked: StoredOptions = { ...options, [FROM_STORE]: purpose };
  // In by the same way as the first time, since that decides the paths of an agent that wraps another.
  return direct ? agent.step(task, marked) : startStep(performer, task, marked);
}
