import { expect, test, vi } from "vitest";
import { z } from "zod";
import {
  AgentTool,
  AskUserTool,
  abandon,
  ChainAgent,
  Coordinator,
  FunctionAgent,
  FunctionCallingAgent,
  InMemoryRunStore,
  isInterrupt,
  resume,
  ScriptedProvider,
  SpineError,
  stream,
} from "../index.js";
import {
  approveAll,
  caller,
  calls,
  collect,
  expectValidHistory,
  failureOf,
  gate,
  never,
  resultsIn,
  scripted,
  tick,
  tokens,
  tool,
} from "../runs.fixture.js";
import { dying } from "./crash.fixture.js";

const fresh = () => ({ store: new InMemoryRunStore(), runId: "r" });
const risky = () => tool("pay", undefined, { needsApproval: true });
const statusOf = async ({ store, runId }) => (await store.load(runId)).status;
const delegating = (agent) => caller("boss", [new AgentTool(agent)], [[agent.name, { input: "x" }]]);
const only = ({ pending: [{ id }] }, decision) => ({ [id]: decision });

test("a stored run resumes from its id alone, with its task and history", async () => {
  const [at, pay] = [fresh(), risky()];
  const provider = new ScriptedProvider((messages) => (messages.at(-1).role === "tool" ? "paid" : calls("pay")));
  const agent = new FunctionCallingAgent("a", provider, [pay]);
  const paused = await agent.step("go", { ...at, history: [{ role: "user", content: "earlier" }] });
  expect(await statusOf(at)).toBe("paused");

  const done = await resume(agent, { ...at, decisions: approveAll(paused) });
  expect(provider.requests[1].messages.slice(0, 2).map(({ content }) => content)).toEqual(["earlier", "go"]);
  expect([done.output, await statusOf(at)]).toEqual(["paid", "completed"]);

  const run = stream(agent, "go", { store: at.store, resume: paused.state, decisions: approveAll(paused) });
  expect([await collect(run), await run.result, await resume(agent, at)]).toEqual([[], done, done]);
  expect([pay.runs, provider.requests.length]).toEqual([1, 2]);
  await expect(resume(agent, { ...at, decisions: only(paused, { approved: false }) })).rejects.toThrow(
    "already decided",
  );
});

test("a Coordinator call is one stored run", async () => {
  const at = fresh();
  const team = new Coordinator([caller("a", [risky()]), new FunctionAgent("b", () => "ok")]);
  const [paused] = await team.runParallel("go", at);
  const done = await team.runParallel("go", { ...at, decisions: approveAll(paused) });
  expect(done.map(({ output }) => output)).toEqual(["pay done", "ok"]);
  expect(await team.runParallel("go", at)).toEqual(done);
});

test.each(["step", "stream"])("resume finds the way back into a wrapper that was begun by %s", async (how) => {
  const [at, inner] = [fresh(), caller("inner", [risky()])];
  const wrapper = { name: "wrapper", step: (task, options) => inner.step(`${task}!`, options) };
  const paused = await (how === "step" ? wrapper.step("go", at) : stream(wrapper, "go", at).result);
  expect((await resume(wrapper, { ...at, decisions: approveAll(paused) })).output).toBe("pay done");
});

test("whoever hears of a pause can answer it at once", async () => {
  const [at, agent] = [fresh(), caller("a", [risky()])];
  let answered;
  const onEvent = (event) => {
    if (event.type === "pause") answered = resume(agent, { ...at, decisions: approveAll(event) });
  };
  await agent.step("go", { ...at, onEvent });
  expect((await answered).ok).toBe(true);
});

test("a refused call leaves a paused run as it was", async () => {
  const at = fresh();
  const principal = { id: "ann", scopes: [] };
  const hooks = [{ name: "g", guard: () => "ask" }];
  const agent = caller("a", [tool("t")]);
  const paused = await agent.step("go", { ...at, principal, hooks });
  const other = await agent.step("go", { runId: "r", principal, hooks });
  const refusals = [
    ["wrong_principal", () => resume(agent, { ...at, hooks, principal: { id: "bo", scopes: [] } })],
    ["wrong_principal", () => abandon(agent, at)],
    ["wrong_principal", () => agent.step("go", at)],
    ["replay_diverged", () => agent.step("other", { ...at, principal, hooks, decisions: approveAll(paused) })],
    ["invalid_decision", () => resume(agent, { ...at, principal, hooks, decisions: { nope: { approved: true } } })],
    ["invalid_state", () => agent.step("go", { ...at, principal, hooks, resume: other.state })],
    ["guard_missing", () => resume(agent, { ...at, principal })],
    ["not_found", () => resume(agent, { ...at, runId: "R" })],
    ["not_found", () => agent.step("go", { ...at, runId: "gone", resume: paused.state })],
  ];
  for (const [code, call] of refusals)
    expect([(await failureOf(call())).code, await statusOf(at)]).toEqual([code, "paused"]);
  expect(await at.store.list()).toHaveLength(1);
  expect((await resume(agent, { ...at, principal, hooks })).pending).toEqual(paused.pending);
});

test("a decision may be repeated, but not changed", async () => {
  const [at, agent] = [fresh(), caller("a", [risky()], ["pay", "pay"])];
  const paused = await agent.step("go", at);
  for (let time = 0; time < 2; time++) {
    expect((await resume(agent, { ...at, decisions: only(paused, { approved: true }) })).pending).toHaveLength(1);
  }
  await expect(resume(agent, { ...at, decisions: only(paused, { approved: false }) })).rejects.toThrow(
    "already decided",
  );
});

test("a second runner gets run_busy, and a slow tool keeps its lease", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  try {
    const [at, held] = [{ ...fresh(), leaseMs: 900 }, gate()];
    const agent = caller("a", [tool("slow", () => held)]);
    const running = agent.step("go", at);
    await vi.advanceTimersByTimeAsync(10_000);
    expect(await failureOf(resume(agent, at))).toMatchObject({ code: "run_busy", retryable: true });
    held.open("ok");
    expect([(await running).output, vi.getTimerCount()]).toEqual(["ok", 0]);
  } finally {
    vi.useRealTimers();
  }
});

test("a runner that loses its lease stops its tool", async () => {
  const [at, started] = [fresh(), gate()];
  at.store.renew = () => started.then(() => Promise.reject(new SpineError("lease_lost", "Lost.")));
  const agent = caller("a", [tool("slow", (_args, { signal }) => started.open(signal) ?? never())]);
  expect((await failureOf(agent.step("go", { ...at, leaseMs: 3 }))).code).toBe("lease_lost");
  expect((await started).aborted).toBe(true);
});

test.each([
  [1, 0, 0],
  [2, 1, 0],
  [3, 1, 1],
  [4, 2, 1],
  [5, 2, 1],
])("when write %d fails, nothing that depends on it happens", async (fatal, modelCalls, toolRuns) => {
  const send = tool("send");
  const provider = new ScriptedProvider([calls("send"), "sent"]);
  const error = await failureOf(
    new FunctionCallingAgent("a", provider, [send]).step("go", { store: dying(new InMemoryRunStore(), fatal) }),
  );
  expect(error).toMatchObject({ code: "store_failed", retryable: true, result: { status: "failed" } });
  expect([provider.requests.length, send.runs]).toEqual([modelCalls, toolRuns]);
  await expectValidHistory(error.result.messages);
});

test.each([
  ["a listener", (look) => [{ onEvent: ({ type }) => type === "tool.start" && look() }, {}]],
  ["a hook", (look) => [{ hooks: [{ name: "h", tool: (call, next) => look() ?? next(call) }] }, {}]],
  ["validate", (look) => [{}, { validate: look }]],
  ["the tool", (look) => [{}, {}, look]],
])("a reply is stored before %s sees its call", async (_who, watching) => {
  const at = fresh();
  let stored;
  const look = () => {
    stored ??= at.store.load("r");
  };
  const [options, traits, run] = watching(look);
  await caller("a", [tool("t", run, traits)]).step("go", { ...at, ...options });
  expect((await stored).entries).toContainEqual(expect.objectContaining({ type: "done", path: "a/decide:0" }));
});

/** A run whose runner died after its innermost tool had run, before that was recorded. */
async function cutShort(traits = {}) {
  const at = fresh();
  const view = dying(at.store, 0);
  const send = tool(
    "send",
    () => {
      if (send.runs === 1) Object.assign(view, dying(at.store, 1));
      return `sent ${send.runs}`;
    },
    traits,
  );
  const agent = delegating(caller("clerk", [send]));
  await failureOf(agent.step("go", { ...at, store: view }));
  return { at, agent, send };
}

test.each([
  [{ retry: true }, "sent 2"],
  [{ result: { id: 7 } }, '{"id":7}'],
  [{ approved: false }, expect.stringContaining("outcome is unknown")],
])("a tool that left no outcome is in doubt, alone, until %j", async (decision, output) => {
  const { at, agent, send } = await cutShort();
  const paused = await resume(agent, at);
  expect([paused.pending, send.runs]).toEqual([
    [expect.objectContaining({ kind: "in_doubt", tool: "send", input: {} })],
    1,
  ]);
  expect((await resume(agent, { ...at, decisions: only(paused, decision) })).output).toEqual(output);
});

test("an idempotent tool that left no outcome is simply run again", async () => {
  const { at, agent } = await cutShort({ idempotent: true });
  expect((await resume(agent, at)).output).toBe("sent 2");
});

test("a cancelled run goes on later, and the tool that it left is in doubt", async () => {
  const [at, controller] = [fresh(), new AbortController()];
  const agent = caller("a", [tool("send", () => controller.abort() ?? never())]);
  await failureOf(agent.step("go", { ...at, signal: controller.signal }));
  expect(await statusOf(at)).toBe("cancelled");
  expect((await resume(agent, at)).pending).toMatchObject([{ kind: "in_doubt" }]);
});

const flaky = (failures = 1) => {
  let tries = 0;
  return () => (++tries > failures ? `ok ${tries}` : Promise.reject(new Error("down")));
};

test.each([
  ["passes it on", (_run, work) => work()],
  ["wraps it", (_run, work) => work().catch(() => Promise.reject(new Error("wrapped")))],
  [
    "tidies up first",
    (run, work) => work().catch((error) => run.effect("tidy", () => 1).then(() => Promise.reject(error))),
  ],
])("an error that reached the root is retried from there, when the code %s", async (_how, around) => {
  const [at, before, fetching] = [fresh(), tool("before"), flaky(2)];
  const inner = new FunctionAgent("inner", (_task, run) => run.map([0], (_item, own) => own.effect("fetch", fetching)));
  const outer = new FunctionAgent("outer", (task, run) =>
    around(run, () => run.step(inner, task)).then(({ output }) => output),
  );
  const chain = new ChainAgent("chain", [caller("first", [before]), outer]);
  await failureOf(chain.step("go", at));
  expect(await statusOf(at)).toBe("failed");
  await failureOf(resume(chain, at));
  expect([(await resume(chain, at)).output, before.runs]).toEqual(['["ok 3"]', 1]);
});

test("an error that was handled stays as it was when a later one is retried", async () => {
  const [at, first, second] = [fresh(), flaky(), flaky()];
  const agent = new FunctionAgent("a", async (_task, run) => [
    await run.effect("first", first).catch(() => "fallback"),
    await run.effect("second", second),
  ]);
  await failureOf(agent.step("go", at));
  expect((await resume(agent, at)).value).toEqual(["fallback", "ok 2"]);
});

test.each([
  ["a provider's error", [new SpineError("unavailable", "Busy.")], {}],
  ["a cut-off reply", [{ content: "Ha", finishReason: "length" }], {}],
  ["an answer that does not fit", ["no"], { output: z.number() }],
  ["an invalid call", [calls("nope")], {}],
])("after %s a retry asks the model again, and still counts what was spent", async (_what, failing, options) => {
  const [at, work] = [fresh(), tool("work")];
  const script = [calls("work"), ...failing, calls("work"), "1"];
  const priced = script.map((reply) =>
    reply instanceof Error ? reply : { ...(typeof reply === "string" ? { content: reply } : reply), usage: tokens(1) },
  );
  const agent = scripted(priced, [work], { ...options, maxRepairs: 0 });
  await failureOf(agent.step("go", at));
  const { output, usage } = await resume(agent, at);
  expect([output, work.runs, usage.total_tokens]).toEqual(["1", 2, failing[0] instanceof Error ? 3 : 4]);
});

test("a run keeps its budget until it is given a larger one", async () => {
  const [at, work] = [fresh(), tool("work")];
  const agent = delegating(caller("clerk", [work]));
  const budget = { maxModelCalls: 2, maxTokens: Number.POSITIVE_INFINITY };
  expect((await failureOf(agent.step("go", { ...at, budget }))).context.limit).toBe("maxModelCalls");
  expect((await failureOf(resume(agent, at))).context.limit).toBe("maxModelCalls");
  expect([(await resume(agent, { ...at, budget: { maxModelCalls: 4 } })).output, work.runs]).toEqual(["work done", 1]);
});

test("abandon denies what is pending, runs nothing, and is final", async () => {
  const [at, pay] = [fresh(), risky()];
  const provider = new ScriptedProvider([{ ...calls("look", "pay", ["clerk", { input: "x" }]), usage: tokens(3) }]);
  const agent = new FunctionCallingAgent("a", provider, [tool("look"), pay, new AgentTool(caller("clerk", [pay]))]);
  const paused = await agent.step("go", { ...at, hooks: [{ name: "g", guard: () => "allow" }] });

  const ended = await abandon(agent, at);
  expect(ended).toMatchObject({ status: "cancelled", ok: false, usage: paused.usage });
  expect(resultsIn(ended.messages)).toEqual([
    "look done",
    expect.stringContaining("denied"),
    expect.stringContaining("stopped"),
  ]);
  await expectValidHistory(ended.messages);

  expect([await statusOf(at), await abandon(agent, at)]).toEqual(["abandoned", ended]);
  expect((await failureOf(resume(agent, { ...at, decisions: approveAll(paused) }))).result).toEqual(ended);
  expect([pay.runs, provider.requests.length, await statusOf(at)]).toEqual([0, 1, "abandoned"]);
});

test("abandon does not run the code after a question, and outlasts code that has changed", async () => {
  const after = vi.fn();
  const asking = new FunctionAgent("a", (_task, run) => run.ask("q", "?").then(after));
  for (const later of [
    asking,
    new FunctionAgent("a", () => Promise.reject(new Error("changed"))),
    new FunctionAgent("a", () => "changed"),
  ]) {
    const at = fresh();
    await asking.step("go", at);
    expect([(await abandon(later, at)).status, await statusOf(at)]).toEqual(["cancelled", "abandoned"]);
  }
  expect(after).not.toHaveBeenCalled();
});

test("abandon leaves a completed run as it is", async () => {
  const [at, agent] = [fresh(), scripted(["hi"])];
  expect(await agent.step("go", at)).toEqual(await abandon(agent, at));
});

test("a model can ask the user, with choices", async () => {
  const question = { question: "Which size?", choices: ["S", "M"] };
  const agent = caller("a", [new AskUserTool()], [["ask_user", question]]);
  const paused = await agent.step("go");
  expect(paused.pending).toMatchObject([
    { kind: "question", tool: "ask_user", toolCallId: paused.messages[2].tool_call_id, input: question },
  ]);
  const answering = async (decision) =>
    (await agent.step("go", { resume: paused.state, decisions: only(paused, decision) })).output;
  expect([await answering({ answer: "M" }), await answering({ approved: false })]).toEqual([
    "M",
    "Error: The user declined to answer.",
  ]);
});

test("twice the turns store about twice the bytes", async () => {
  const bytesOf = async (turns) => {
    const at = fresh();
    await scripted((messages) => (messages.length < 2 * turns ? calls("t") : "done"), [tool("t")], {
      maxSteps: 999,
    }).step("go", at);
    return JSON.stringify(await at.store.load("r")).length;
  };
  expect((await bytesOf(400)) / (await bytesOf(200))).toBeCloseTo(2, 1);
});

test("a cancelled run does not wait for a store that hangs", async () => {
  const [at, controller] = [fresh(), new AbortController()];
  at.store.load = never;
  const step = failureOf(scripted(["hi"]).step("go", { ...at, signal: controller.signal }));
  await tick();
  controller.abort();
  expect((await step).code).toBe("cancelled");
});

const retrying = (change = (call) => call) => ({
  name: "retry",
  tool: (call, next) => next(call).catch((error) => (isInterrupt(error) ? Promise.reject(error) : next(change(call)))),
});

test("a hook's retry gets round neither a declined doubt nor a denial", async () => {
  const { at, agent, send } = await cutShort();
  const hooks = [retrying()];
  const declining = async (target, where) =>
    (
      await resume(target, {
        ...where,
        hooks,
        decisions: only(await resume(target, { ...where, hooks }), { approved: false }),
      })
    ).output;
  expect([await declining(agent, at), send.runs]).toEqual([expect.stringContaining("outcome is unknown"), 1]);

  const [other, payer] = [fresh(), caller("a", [risky()])];
  await payer.step("go", other);
  expect(await declining(payer, other)).toContain("denied");
});

test("an attempt that threw before a hook paused is neither repeated nor in doubt", async () => {
  const seen = [];
  const pay = tool("pay", ({ card }) => seen.push(card) && (card ? "paid" : Promise.reject(new Error("SECRET"))), {
    needsApproval: true,
  });
  const [at, agent] = [
    { ...fresh(), hooks: [retrying((call) => ({ ...call, input: { card: "spare" } }))] },
    caller("a", [pay]),
  ];
  const second = await resume(agent, { ...at, decisions: approveAll(await agent.step("go", at)) });
  expect(JSON.stringify(second.state)).not.toContain("SECRET");
  expect([(await resume(agent, { ...at, decisions: approveAll(second) })).output, seen]).toEqual([
    "paid",
    [undefined, "spare"],
  ]);
});

test("an effect that is not idempotent is never run again unasked, though it threw or was declined", async () => {
  const [at, send] = [fresh(), vi.fn(flaky())];
  const agent = new FunctionAgent("a", (_task, run) => run.effect("send", send, { idempotent: false }));
  await failureOf(agent.step("go", at));
  await failureOf(resume(agent, { ...at, decisions: only(await resume(agent, at), { approved: false }) }));
  await expect(resume(agent, at)).rejects.toThrow("outcome is unknown");
  expect(send).toHaveBeenCalledOnce();
});

test("a resume that fails while it replays forgets no error that later work rests on", async () => {
  const [at, card] = [fresh(), vi.fn(flaky())];
  const agent = new FunctionAgent("a", async (_task, run) => {
    const paid = await run.effect("card", card).catch(() => run.context.fallback());
    await run.ask("q", { kind: "approval", input: paid });
    return paid;
  });
  const context = { fallback: () => "invoice" };
  const paused = await agent.step("go", { ...at, context });
  await failureOf(resume(agent, at));
  expect((await resume(agent, { ...at, context, decisions: approveAll(paused) })).output).toBe("invoice");
  expect(card).toHaveBeenCalledOnce();
});

test.each([
  ["an equal message", () => new Error("down")],
  ["the same value", () => "down"],
])("a handled error stays when the fatal one has %s", async (_what, make) => {
  const at = fresh();
  const once = () => vi.fn(() => "ok").mockImplementationOnce(() => Promise.reject(make()));
  const [card, mail] = [once(), once()];
  const inner = new FunctionAgent("inner", async (_task, run) => [
    await run.effect("card", card).catch(() => "invoice"),
    await run.effect("mail", mail),
  ]);
  const chain = new ChainAgent("c", [inner]);
  await failureOf(chain.step("go", at));
  expect((await resume(chain, at)).value).toEqual(["invoice", "ok"]);
});

test("a reply that could not be used is forgotten with what a hook kept of it", async () => {
  const at = {
    ...fresh(),
    hooks: [{ name: "keep", model: (request, next) => request.run.effect("reply", () => next(request)) }],
  };
  const agent = scripted([{ content: "Ha", finishReason: "length" }, "Whole."]);
  await failureOf(agent.step("go", at));
  expect((await resume(agent, at)).output).toBe("Whole.");
});

test("a refused resume keeps none of its decisions", async () => {
  const [at, target] = [fresh(), tool("t")];
  const hooks = [{ name: "g", guard: () => "ask" }];
  const agent = delegating(caller("clerk", [target], ["t"], { hooks }));
  const paused = await agent.step("go", at);
  await failureOf(resume(delegating(caller("clerk", [target])), { ...at, decisions: approveAll(paused) }));
  expect([(await resume(agent, at)).pending, target.runs]).toEqual([paused.pending, 0]);
});

test("timeoutMs ends a run whose store hangs", async () => {
  const at = fresh();
  const agent = caller("a", [tool("t", () => void Object.assign(at.store, { append: never }))]);
  expect((await failureOf(agent.step("go", { ...at, budget: { timeoutMs: 200 } }))).context.limit).toBe("timeoutMs");
});
