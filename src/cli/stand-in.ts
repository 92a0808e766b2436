import { FunctionAgent } from "../agent/index.js";
import { type Agent, SpineError } from "../core/index.js";
import type { SavedRun } from "./saved-run.js";

/** Has the name of a run's agent and none of its code. That is enough to read the run's end, or to abandon it. */
export function standIn({ recording: { header } }: SavedRun): Agent {
  return new FunctionAgent(header.agent, () => {
    throw new SpineError("agent_failed", `The code of "${header.agent}" is not loaded. Give --agent.`);
  });
}
