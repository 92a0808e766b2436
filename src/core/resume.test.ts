import { expect, test, vi } from "vitest";
import { ChainAgent, callTool, FunctionAgent, stream } from "../index.js";
import { approveAll, caller, failureOf, resuming, tick, tool } from "../runs.fixture.js";

const pay = () => tool("pay", undefined, { needsApproval: true });
const thenAsking = (work) =>
  new FunctionAgent("a", async (_task, run) => {
    await work(run);
    return run.ask("q", { kind: "approval", input: "?" });
  });
const upper = new FunctionAgent("upper", (task) => task.toUpperCase());

test("a decision fits no other run, even one with the same runId", async () => {
  const agent = caller("a", [pay()]);
  const [one, other] = [await agent.step("go", { runId: "r" }), await agent.step("go", { runId: "r" })];
  const error = await failureOf(agent.step("go", resuming(one, approveAll(other))));
  expect(error).toMatchObject({ code: "invalid_decision", context: { pending: [one.pending[0].id] } });
});

test.each([{ approved: "yes" }, { answer: "yes" }, { approved: true, answer: 1 }, { retry: true }, {}, true, null])(
  "%j does not approve",
  async (decision) => {
    const target = pay();
    const agent = caller("a", [target]);
    const paused = await agent.step("go");
    const error = await failureOf(agent.step("go", resuming(paused, { [paused.pending[0].id]: decision })));
    expect([error.code, target.runs]).toEqual(["invalid_decision", 0]);
  },
);

test("a state can be resumed twice, and with no decision it pauses again", async () => {
  const agent = caller("a", [pay()]);
  const paused = await agent.step("go");
  const before = structuredClone(paused.state);
  expect((await agent.step("go", { resume: paused.state })).pending).toEqual(paused.pending);
  for (let time = 0; time < 2; time++) {
    expect((await agent.step("go", { resume: paused.state, decisions: approveAll(paused) })).ok).toBe(true);
  }
  expect(paused.state).toEqual(before);
});

test.each([
  ["a tool's input", (run, changed) => callTool(tool("t"), { changed }, { run, key: "k" }), "a/k"],
  ["a tool's name", (run, changed) => callTool(tool(`t${changed}`), {}, { run, key: "k" }), "a/k"],
  ["a nested task", (run, changed) => run.step(upper, `${changed}`, { key: "k" }), "a/k"],
  ["the items of a map", (run, changed) => run.map([changed], () => 1), "a/@map"],
  [
    "the kind of work",
    (run, changed) => (changed ? run.effect("k", () => 1) : run.step(upper, "", { key: "k" })),
    "a/k",
  ],
  ["a question", (run, changed) => run.ask("k", { kind: "approval", input: changed }), "a/k"],
])("a change in %s is replay_diverged, even if it is caught", async (_what, work, path) => {
  const paused = await thenAsking((run) => work(run, false)).step("go");
  const error = await failureOf(thenAsking((run) => work(run, true).catch(() => {})).step("go", resuming(paused)));
  expect(error).toMatchObject({ code: "replay_diverged", context: { path }, message: expect.stringContaining(path) });
});

test("a changed task, root or lineup diverges, and edited instructions do not", async () => {
  const agent = caller("a", [pay()]);
  const options = resuming(await agent.step("go"));
  expect((await failureOf(agent.step("other", options))).code).toBe("replay_diverged");
  expect((await failureOf(caller("b", [pay()]).step("go", options))).code).toBe("replay_diverged");
  expect((await caller("a", [pay()], ["pay"], { instructions: "New." }).step("go", options)).ok).toBe(true);

  const chained = resuming(await new ChainAgent("c", [upper, agent]).step("go"));
  expect((await failureOf(new ChainAgent("c", [agent, upper]).step("go", chained))).code).toBe("replay_diverged");
});

test("resuming without a guard that the run had is an error, wherever it was given", async () => {
  const hooks = [{ name: "ask-all", guard: () => "ask" }];
  const target = tool("t");
  const plain = caller("a", [target]);
  for (const paused of [await plain.step("go", { hooks }), await caller("a", [target], ["t"], { hooks }).step("go")]) {
    expect(await failureOf(plain.step("go", resuming(paused)))).toMatchObject({
      code: "guard_missing",
      context: { guard: "ask-all" },
    });
  }
  expect(target.runs).toBe(0);
});

test("a guard that denies on resume outranks the approval", async () => {
  const agent = caller("a", [pay()]);
  const hooks = [{ name: "freeze", guard: () => ({ deny: "frozen" }) }];
  expect((await agent.step("go", { ...resuming(await agent.step("go")), hooks })).output).toContain("frozen");
});

test("only the same principal resumes, and the context is never in the state", async () => {
  const agent = caller("a", [pay()]);
  const ann = { id: "ann", scopes: [] };
  const paused = await agent.step("go", { principal: ann, context: { token: "SECRET" } });
  expect(JSON.stringify(paused.state)).not.toContain("SECRET");
  for (const principal of [{ id: "bo", scopes: [] }, undefined]) {
    expect((await failureOf(agent.step("go", { ...resuming(paused), principal }))).code).toBe("wrong_principal");
  }
  expect((await agent.step("go", { ...resuming(paused), principal: ann })).ok).toBe(true);
});

test("time at work counts against timeoutMs across a resume, and time paused does not", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  try {
    const taking = (ms) => () => void vi.advanceTimersByTime(ms);
    const agent = (afterMs) =>
      new FunctionAgent("a", async (_task, run) => {
        await run.effect("before", taking(60_000));
        await run.ask("q", { kind: "approval", input: "?" });
        await run.effect("after", taking(afterMs));
      });
    const budget = { timeoutMs: 100_000 };
    const options = { ...resuming(await agent(0).step("go", { budget })), budget };
    vi.advanceTimersByTime(9_000_000);
    expect((await agent(30_000).step("go", options)).ok).toBe(true);
    expect((await failureOf(agent(50_000).step("go", options))).context.limit).toBe("timeoutMs");
  } finally {
    vi.useRealTimers();
  }
});

test.each([
  ["text", (state) => JSON.stringify(state), "parsed if it was JSON text"],
  ["a newer format", (state) => ({ ...state, version: 99 }), "format 99"],
  ["a broken entry", (state) => ({ ...state, entries: state.entries.with(2, { type: "done" }) }), "damaged at entry 2"],
  ["no header", (state) => ({ ...state, entries: state.entries.slice(1) }), "damaged at entry 0"],
])("a state that is %s is refused whole", async (_what, spoil, message) => {
  const agent = caller("a", [pay()]);
  const error = await failureOf(agent.step("go", { resume: spoil((await agent.step("go")).state) }));
  expect(error).toMatchObject({ code: "invalid_state", message: expect.stringContaining(message) });
});

test("maps that timing reordered each get their own results back", async () => {
  const agent = new FunctionAgent("a", async (_task, run) => {
    const branch = async (name, load) => {
      const rows = await run.effect(name, () => load().then(() => [{ name }]));
      return run.map(rows, (row, own) => own.effect("look", () => row.name));
    };
    const names = await Promise.all([branch("slow", () => tick().then(tick)), branch("quick", tick)]);
    await run.ask("q", { kind: "approval", input: "?" });
    return [...names, await run.map([1], (item) => item)];
  });
  expect((await agent.step("go", resuming(await agent.step("go")))).value).toEqual([["slow"], ["quick"], [1]]);
});

test.each([
  ["step", "stream"],
  ["stream", "step"],
])("a wrapper begun by %s and resumed by %s diverges, and redoes nothing", async (first, second) => {
  const work = tool("work");
  const inner = caller("a", [work, pay()]);
  const wrapper = { name: "a", step: (task, options) => inner.step(task, { ...options, budget: {} }) };
  const start = {
    step: (options) => wrapper.step("go", options),
    stream: (options) => stream(wrapper, "go", options).result,
  };
  const options = resuming(await start[first]({}));
  expect([(await failureOf(start[second](options))).code, work.runs]).toEqual(["replay_diverged", 1]);
  expect([(await start[first](options)).ok, work.runs]).toEqual([true, 1]);
});
