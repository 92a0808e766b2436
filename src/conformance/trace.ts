import { FunctionCallingAgent } from "../agent/index.js";
import { InProcessPrivacyTraceSink, type TraceEvent, type TraceSink, toJson } from "../core/index.js";
import { ScriptedProvider } from "../llm/index.js";
import { CalcTool } from "../tools/index.js";
import { ensureUnchanged } from "./assertions.js";
import type { Invariant, Trial } from "./invariant.js";

/** The samples, or else the trace of a real run in which one tool call succeeds and one fails. */
async function eventsFor({ samples }: Trial<TraceSink, TraceEvent>): Promise<readonly TraceEvent[]> {
  if (samples.length > 0) return samples;
  const toolCalls = ["1 + 1", "1 / 0"].map((input) => ({ name: "calc", arguments: { input } }));
  const agent = new FunctionCallingAgent("conformance", new ScriptedProvider([{ toolCalls }, "2"]), [new CalcTool()]);
  const trace = new InProcessPrivacyTraceSink();
  await agent.step("What is 1 + 1?", { trace });
  return trace.events;
}

/** A sample is an event. */
export const TRACE_INVARIANTS: readonly Invariant<TraceSink, TraceEvent>[] = [
  {
    name: "accepts-run",
    reason: "A sink takes every event of a run: one that it throws on is lost.",
    check: async (sink, trial) => trial.each(await eventsFor(trial), (event) => sink.emit(toJson(event, "An event"))),
  },
  {
    name: "accepts-unknown-events",
    reason: "A sink takes types and fields that it does not know, and needs only type: agents add events of their own.",
    check: (sink, trial) =>
      trial.each<TraceEvent>([{ type: "custom.note" }, { type: "custom.note", counts: { hits: [1, 2] } }], (event) =>
        sink.emit(event),
      ),
  },
  {
    name: "keeps-input",
    reason: "A sink leaves an event as it was: other sinks are given the same one.",
    check: async (sink, trial) =>
      trial.each(await eventsFor(trial), (event) => ensureUnchanged(event, "the event", (copy) => sink.emit(copy))),
  },
];
