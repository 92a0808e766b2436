import { messageOf, type Tool, type ToolContext, type ToolResult } from "../core/index.js";
import { sampleValue } from "../llm/index.js";
import { callTool, withTraits } from "../tools/index.js";
import { ensure, show } from "./assertions.js";
import type { Trial } from "./invariant.js";

export interface ObservedCall {
  readonly input: unknown;
  readonly inputAfter: unknown;
  /** As the tool gave it, before the pipeline mends anything. */
  readonly result: ToolResult;
}

type ToolTrial = Trial<Tool, unknown>;

/** A word, a number, an expression and JSON all at once, so nearly every string tool accepts it. */
const ANY_TEXT = "1";

/** A check that calls the tool once for each input, with a real context, and looks at what happened. */
export function onEachCall(check: (call: ObservedCall, tool: Tool) => void) {
  return (tool: Tool, trial: ToolTrial): Promise<void> =>
    trial.each(trial.samples.length > 0 ? trial.samples : [madeUpInput(tool, trial)], async (input) =>
      check(await observe(tool, input, trial), tool),
    );
}

function madeUpInput(tool: Tool, trial: ToolTrial): unknown {
  if (tool.needsApproval || tool.access === "write") {
    trial.skip("The tool writes or needs approval, so it is not called on a made-up input. Give it samples.");
  }
  try {
    return tool.parameters ? sampleValue({ type: "object", ...tool.parameters }) : ANY_TEXT;
  } catch {
    return trial.skip("No input could be made from the tool's parameters. Give it samples.");
  }
}

async function observe(tool: Tool, input: unknown, trial: ToolTrial): Promise<ObservedCall> {
  let observed: ObservedCall | undefined;
  let thrown: unknown;
  const run = async (given: unknown, context?: ToolContext): Promise<ToolResult> => {
    try {
      observed = { input, inputAfter: given, result: await tool.run(given, context) };
      return { tool: tool.name, output: "" };
    } catch (error) {
      thrown = error;
      throw error;
    }
  };
  const watched = { ...withTraits(tool, { needsApproval: false }), run };
  const { output, pending } = await callTool(watched, input, { signal: trial.signal });
  if (observed) return observed;
  if (pending) trial.skip("The call paused. Give the tool a sample that it completes.");

  const fault = thrown === undefined ? output : messageOf(thrown);
  ensure(trial.samples.length === 0, `The call of a sample failed: ${fault}`);
  // A tool may refuse an input that its author never chose, and throwing is how it does so.
  return trial.skip(`The tool refused the made-up input ${show(input)} (${fault}). Give it samples.`);
}
