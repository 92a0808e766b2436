import { expect, test } from "vitest";
import { ChainAgent, Coordinator, FunctionAgent, LlmAgent, ScriptedProvider } from "../index.js";
import { failureOf, gate, never, tick, tokens } from "../runs.fixture.js";

const prefixing = (name) => new FunctionAgent(name, (task) => `${name}:${task}`);
const [a, b] = [prefixing("a"), prefixing("b")];
const broken = new FunctionAgent("broken", () => Promise.reject(new Error("boom")));
const outputs = (results) => results.map(({ output }) => output);

test.each([
  ["runSequential", ["a:go", "b:go", "a:go"]],
  ["runParallel", ["a:go", "b:go", "a:go"]],
  ["runPipeline", ["a:go", "b:a:go", "a:b:a:go"]],
])("%s is one run, in the agents' order, with one agent twice", async (method, expected) => {
  const results = await new Coordinator([a, b, a])[method]("go");
  expect(outputs(results)).toEqual(expected);
  expect(new Set(results.map(({ runId }) => runId)).size).toBe(1);
  expect(await new Coordinator([])[method]("go")).toEqual([]);
});

test("runParallel runs at once, and runSequential one after another", async () => {
  const log = [];
  const logging = (name) =>
    new FunctionAgent(name, () => log.push(`+${name}`) && tick().then(() => log.push(`-${name}`)));
  const team = new Coordinator([logging("a"), logging("b")]);
  await team.runParallel("go");
  await team.runSequential("go");
  await team.runParallel("go", { concurrency: 1 });
  expect(log.join("")).toBe("+a+b-a-b" + "+a-a+b-b" + "+a-a+b-b");
});

test.each([
  ["runSequential", [true, false, true]],
  ["runParallel", [true, false, true]],
  ["runPipeline", [true, false]],
])("a resilient %s puts the failure in its place", async (method, oks) => {
  const results = await new Coordinator([a, broken, b])[method]("go", { resilient: true });
  expect(results.map(({ ok }) => ok)).toEqual(oks);
  expect(results[1]).toMatchObject({
    agent: "broken",
    status: "failed",
    error: { code: "agent_failed", message: "boom" },
  });
});

test("without resilient the first failure rejects and cancels its siblings", async () => {
  const started = gate();
  const slow = new FunctionAgent("slow", (_task, run) => started.open(run.signal) ?? never());
  const failing = new FunctionAgent("failing", () => started.then(() => Promise.reject(new Error("boom"))));
  expect(await failureOf(new Coordinator([slow, failing]).runParallel("go"))).toMatchObject({
    message: "boom",
    context: { agent: "failing" },
  });
  expect((await started).aborted).toBe(true);
});

test("resilient does not swallow a cancellation", async () => {
  const controller = new AbortController();
  const team = new Coordinator([new FunctionAgent("x", () => controller.abort() ?? never()), a]);
  expect((await failureOf(team.runSequential("go", { resilient: true, signal: controller.signal }))).code).toBe(
    "cancelled",
  );
});

test("each result has its own usage, and hooks see the agents but no coordinator", async () => {
  const costing = (count) => new LlmAgent(`n${count}`, new ScriptedProvider([{ content: "x", usage: tokens(count) }]));
  const seen = [];
  const hooks = [{ name: "h", agent: (step, next) => seen.push(step.agent) && next(step) }];
  const results = await new Coordinator([costing(1), costing(2)]).runParallel("go", { hooks });
  expect([results.map(({ usage }) => usage), seen]).toEqual([
    [tokens(1), tokens(2)],
    ["n1", "n2"],
  ]);
});

test("asAgent composes, and its value is the list of outputs", async () => {
  const panel = new Coordinator([a, broken, b]).asAgent("panel", "parallel", { resilient: true });
  expect(await panel.step("go")).toMatchObject({ agent: "panel", value: ["a:go", "Error: boom", "b:go"] });
  const line = new Coordinator([a, b]).asAgent("line", "pipeline");
  expect((await new ChainAgent("c", [line, a]).step("go")).output).toBe("a:b:a:go");
  expect(() => new Coordinator([a]).asAgent("x", "fast")).toThrow("sequential, parallel, pipeline");
});

test("a resilient pipeline agent ends its list at the failure", async () => {
  const line = new Coordinator([a, broken, b]).asAgent("line", "pipeline", { resilient: true });
  expect((await line.step("go")).value).toEqual(["a:go", "Error: boom"]);
});

test("a chain answers as its last agent does, under its own name", async () => {
  const chain = new ChainAgent("chain", [a, new FunctionAgent("size", (task) => ({ size: task.length }))]);
  expect(await chain.step("go")).toMatchObject({
    agent: "chain",
    value: { size: 4 },
    messages: [
      { role: "user", content: "go" },
      { role: "assistant", content: '{"size":4}' },
    ],
  });
});

test("an empty chain returns its input", async () => {
  expect(await new ChainAgent("empty", []).step("go")).toMatchObject({ output: "go", value: "go" });
});

test("a chain that fails keeps the last output as its work so far", async () => {
  expect((await failureOf(new ChainAgent("c", [a, broken]).step("go"))).result.output).toBe("a:go");
});

test("only the first agent of a chain gets the history", async () => {
  const counting = new FunctionAgent("n", (task, run) => `${task}${run.history.length}`);
  const history = [{ role: "user", content: "earlier" }];
  expect((await new ChainAgent("c", [counting, counting]).step("", { history })).output).toBe("10");
});

test("a member may wrap an agent of its own name", async () => {
  const wrapper = { name: "a", step: (task, options) => a.step(task, { ...options, budget: {} }) };
  expect(outputs(await new Coordinator([wrapper]).runParallel("go"))).toEqual(["a:go"]);
});
