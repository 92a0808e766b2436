import { expect, test } from "vitest";
import { AgentTool, FunctionAgent, InProcessPrivacyTraceSink } from "../index.js";
import { add, calls, failureOf, scripted, tokens, tool } from "../runs.fixture.js";

test("a step records names, lengths, counts and timings, as a tree of spans", async () => {
  const trace = new InProcessPrivacyTraceSink();
  const script = [
    { ...calls(["add", { a: 1, b: 2 }]), usage: tokens(3, 1) },
    { content: "three", usage: tokens(5, 1) },
  ];
  await scripted(script, [add]).step("1+2", { trace });
  expect(trace.events).toMatchObject([
    { type: "agent.start", agent: "agent", spanId: 1, inputLength: 3 },
    { type: "model.start", provider: "scripted", parentSpanId: 1, messageCount: 1 },
    { type: "model.end", finishReason: "tool_calls", inputTokens: 3, outputTokens: 1 },
    { type: "tool.start", tool: "add", parentSpanId: 1 },
    { type: "tool.end", status: "completed", outputLength: 1, durationMs: expect.any(Number) },
    { type: "model.start" },
    { type: "model.end" },
    { type: "agent.end", spanId: 1, status: "completed", modelCalls: 2, toolCalls: 1, inputTokens: 8, outputLength: 5 },
  ]);
});

test("no task, argument, result, key, invented name or error message reaches a trace", async () => {
  const trace = new InProcessPrivacyTraceSink();
  const failing = new FunctionAgent("inner", (task, run) => run.effect(task, () => Promise.reject(new Error(task))));
  const tools = [tool("t", () => "SECRET"), new AgentTool(failing), add];
  const turn = calls(["t", { SECRET: 1 }], ["inner", { input: "SECRET" }], "SECRET", ["add", "SECRET"]);
  turn.toolCalls[0].id = "SECRET";
  const agent = scripted([turn, { refusal: "SECRET" }], tools, { instructions: "SECRET" });
  await failureOf(agent.step("SECRET", { trace, context: "SECRET" }));
  expect(JSON.stringify(trace.events)).not.toContain("SECRET");
  expect(new Set(trace.events.flatMap(({ errorCode }) => errorCode ?? []))).toEqual(
    new Set(["agent_failed", "unknown_tool", "invalid_arguments", "refused"]),
  );
});

test.each(["answer", "value", "text", "content", "prompt", "completion", "chunk", "chunk_text", "body", "Text"])(
  "the privacy sink refuses the key %s at any depth, and keeps nothing of the event",
  (key) => {
    const sink = new InProcessPrivacyTraceSink();
    for (const fields of [{ [key]: "x" }, { a: [{ b: { [key]: 0 } }] }]) {
      expect(() => sink.emit({ type: "t", ...fields })).toThrow(expect.objectContaining({ code: "trace_refused" }));
    }
    expect(sink.events).toEqual([]);
  },
);

test("content added to an event after it was emitted does not reach the sink", () => {
  const sink = new InProcessPrivacyTraceSink();
  const event = { type: "t", prompt_tokens: 1, more: {} };
  sink.emit(event);
  event.more.text = "late";
  expect(sink.events).toEqual([{ type: "t", prompt_tokens: 1, more: {} }]);
});
