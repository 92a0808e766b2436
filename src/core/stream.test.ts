import { expect, test, vi } from "vitest";
import { z } from "zod";
import { AgentTool, FunctionAgent, LlmAgent, MockProvider, ScriptedProvider, stream } from "../index.js";
import {
  add,
  caller,
  calls,
  chunk,
  collect,
  failureOf,
  never,
  scripted,
  streaming,
  tick,
  tool,
} from "../runs.fixture.js";

const words = (count, onYield = () => {}) =>
  new LlmAgent(
    "a",
    streaming(async function* () {
      for (let index = 0; index < count; index++) yield onYield() ?? chunk({ content: "x" });
      yield chunk({}, "stop");
    }),
  );

test("a tool loop gives its events in order, as plain JSON, and the same result as step", async () => {
  const script = [{ ...calls(["add", { a: 1, b: 2 }]), reasoning: "Hm" }, "It is 3"];
  const run = stream(scripted(script, [add]), "1+2?", { runId: "r" });
  const events = await collect(run);
  expect(events.map(({ type }) => type)).toEqual([
    ...["agent.start", "model.start", "reasoning.delta", "tool.input.delta", "model.end", "tool.start", "tool.end"],
    ...["model.start", "text.delta", "text.delta", "text.delta", "model.end", "agent.end"],
  ]);
  expect(events).toStrictEqual(JSON.parse(JSON.stringify(events)));
  expect(events.every(({ agent, path }) => agent === "agent" && path === "agent")).toBe(true);
  expect(new Set(events.flatMap(({ toolCallId }) => toolCallId ?? [])).size).toBe(1);
  expect(events[6]).toMatchObject({ tool: "add", result: { output: "3", value: 3 } });
  expect(await run.result).toEqual(await scripted(script, [add]).step("1+2?", { runId: "r" }));
});

test("agents that share a name have different paths", async () => {
  const boss = caller(
    "boss",
    [new AgentTool(new LlmAgent("twin", new MockProvider()))],
    [
      ["twin", { input: "x" }],
      ["twin", { input: "x" }],
    ],
  );
  const starts = (await collect(stream(boss, "go"))).filter(
    ({ type, agent }) => type === "agent.start" && agent === "twin",
  );
  expect(starts.map(({ path }) => path)).toEqual(["boss/tool:0.0/twin", "boss/tool:0.1/twin"]);
});

test("a provider with no stream method still gives its text as a delta", async () => {
  const provider = { name: "p", chat: (messages) => new ScriptedProvider(["all at once"]).chat(messages) };
  const events = await collect(stream(new LlmAgent("a", provider), "go"));
  expect(events.filter(({ type }) => type === "text.delta")).toMatchObject([{ text: "all at once" }]);
});

test("a tool's progress is an event", async () => {
  const events = await collect(stream(caller("a", [tool("t", (_args, { progress }) => progress({ done: 1 }))]), "go"));
  expect(events.filter(({ type }) => type === "tool.progress")).toMatchObject([{ tool: "t", progress: { done: 1 } }]);
});

test("structured output grows in output.partial events", async () => {
  const output = z.object({ title: z.string(), n: z.number() });
  const agent = new LlmAgent("a", new ScriptedProvider(['{"title": "Big news", "n": 12}']), { output });
  const partials = (await collect(stream(agent, "go"))).filter(({ type }) => type === "output.partial");
  expect(partials.map(({ value }) => value)).toEqual([
    {},
    { title: "Big" },
    { title: "Big news" },
    { title: "Big news", n: 12 },
  ]);
});

test("leaving the loop cancels the run", async () => {
  const run = stream(caller("a", [tool("hang", never)]), "go");
  for await (const { type } of run) if (type === "tool.start") break;
  expect((await failureOf(run.result)).code).toBe("cancelled");
});

test("the loop alone is told of a failure, after the last event", async () => {
  const types = [];
  const read = async () => {
    for await (const { type } of stream(new FunctionAgent("a", () => Promise.reject(new Error("boom"))), "go"))
      types.push(type);
  };
  await expect(read()).rejects.toThrow("boom");
  expect(types).toEqual(["agent.start", "agent.end"]);
});

test("the result alone is enough, and the events can still be read after it", async () => {
  const run = stream(words(5000), "go");
  expect((await run.result).output).toHaveLength(5000);
  expect(await collect(run)).toHaveLength(5004);
});

test("a slow reader holds the model back, and misses nothing", async () => {
  let produced = 0;
  let read = 0;
  let lead = 0;
  for await (const { type } of stream(
    words(5000, () => void produced++),
    "go",
  )) {
    if (type === "text.delta") lead = Math.max(lead, produced - ++read);
    await tick();
  }
  expect(read).toBe(5000);
  expect(lead).toBeLessThan(1100);
});

test("a reader that stops to await the result does not deadlock", async () => {
  const run = stream(words(3000), "go");
  await run[Symbol.asyncIterator]().next();
  expect((await run.result).output).toHaveLength(3000);
});

test("a listener or a sink that throws is reported once, without content, and the run goes on", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const fail = () => {
    throw new Error("secret");
  };
  const result = await scripted(["hi there"]).step("go", { onEvent: async () => fail(), trace: { emit: fail } });
  await tick();
  expect([result.output, warn.mock.calls.length]).toEqual(["hi there", 2]);
  expect(warn.mock.calls.join()).not.toContain("secret");
  warn.mockRestore();
});
