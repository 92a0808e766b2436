import { inspect } from "node:util";
import { FunctionCallingAgent, ScriptedProvider } from "../../src/index.js";
import { calls, tool } from "../../src/runs.fixture.js";

/** In every message of the run, so that it shows wherever content leaks. */
export const PRIVATE = "private-words";

/** An agent that calls one tool. `onModel` runs during its first model call. */
export function payer({ traits = {}, onModel = async () => {}, padding = 0 } = {}) {
  const pay = tool("pay", () => `receipt ${PRIVATE}`, traits);
  const provider = new ScriptedProvider(async (messages) => {
    if (messages.at(-1).role === "tool") return `paid ${PRIVATE}`;
    if (provider.requests.length === 1) await onModel();
    return { ...calls("pay"), content: PRIVATE.padEnd(padding) };
  });
  return { pay, provider, agent: new FunctionCallingAgent("payer", provider, [pay]) };
}

/** All that a logger could print of an error, but for the run's result, which is there to hold its messages. */
export const printed = ({ message, stack, context, cause }) =>
  inspect({ message, stack, context, cause }, { depth: null, showHidden: true, maxStringLength: null });
