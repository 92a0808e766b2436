import { expect, test } from "vitest";
import {
  AgentTool,
  ChainAgent,
  Coordinator,
  callTool,
  FunctionAgent,
  FunctionCallingAgent,
  isInterrupt,
  ScriptedProvider,
  stream,
} from "../index.js";
import {
  approveAll,
  caller,
  calls,
  collect,
  expectValidHistory,
  failureOf,
  resultsIn,
  resuming,
  scripted,
  tick,
  tokens,
  tool,
} from "../runs.fixture.js";

const risky = (name = "pay", run = undefined) => tool(name, run, { needsApproval: true });
const delegating = (agent) => caller("boss", [new AgentTool(agent)], [[agent.name, { input: "x" }]]);
const only = ({ pending: [{ id }] }, decision) => ({ [id]: decision });

test.each([
  ["the agent itself", (agent) => agent],
  ["AgentTool", delegating],
  ["two AgentTools", (agent) => delegating(delegating(agent))],
  ["a chain", (agent) => new ChainAgent("chain", [new FunctionAgent("first", () => "x"), agent])],
  ["a handoff", (agent) => caller("triage", [], ["transfer_to_payer"], { handoffs: [agent] })],
  ["a wrapper", (agent) => delegating({ name: "wrapper", step: (task, options) => agent.step(`${task}!`, options) })],
  ...["sequential", "parallel", "pipeline"].map((mode) => [
    `${mode} mode`,
    (agent) => new Coordinator([agent]).asAgent("team", mode),
  ]),
])("an approval pauses the root through %s, and nothing finished runs again", async (_how, around) => {
  const [pay, look] = [risky(), tool("look")];
  const provider = new ScriptedProvider((messages) =>
    resultsIn(messages).includes("pay done") ? "paid" : calls(["pay", { n: 5 }], "look"),
  );
  const root = around(new FunctionCallingAgent("payer", provider, [pay, look]));

  const paused = await root.step("go");
  expect(paused).toMatchObject({
    status: "paused",
    ok: false,
    pending: [{ kind: "approval", tool: "pay", input: { n: 5 } }],
  });
  expect(paused.pending[0].path).toMatch(new RegExp(`^${root.name}/.*tool:0.0/@approval$`));
  expect([pay.runs, look.runs]).toEqual([0, 1]);
  await expectValidHistory(paused.messages);

  const done = await root.step("go", resuming(paused));
  expect([done.output, done.runId, pay.runs, look.runs, provider.requests.length]).toEqual([
    "paid",
    paused.runId,
    1,
    1,
    2,
  ]);
  await expectValidHistory(done.messages);
});

test("a denial reaches the model with its reason", async () => {
  const pay = risky();
  const agent = caller("a", [pay]);
  const paused = await agent.step("go");
  const { output } = await agent.step("go", resuming(paused, only(paused, { approved: false, reason: "Too much." })));
  expect([output, pay.runs]).toEqual(["Error: Approval for this call was denied. Reason: Too much.", 0]);
});

test("pauses of agents that share a name are answered in any order, or in part", async () => {
  const tools = [risky(), risky(), risky()];
  const team = new Coordinator([
    ...tools.map((each) => caller("twin", [each])),
    new FunctionAgent("quick", () => "ok"),
  ]);
  const first = await team.runParallel("go", { concurrency: 2 });
  expect(first.map(({ status, pending }) => pending?.length ?? status)).toEqual([1, 1, 1, "completed"]);

  const second = await team.runParallel("go", resuming(first[2]));
  expect(second.map(({ status }) => status)).toEqual(["paused", "paused", "completed", "completed"]);
  expect(second[0].pending).toEqual(first[0].pending);

  const third = await team.runParallel(
    "go",
    resuming(second[0], { ...approveAll(second[1]), ...approveAll(second[0]) }),
  );
  expect([third.every(({ ok }) => ok), tools.map(({ runs }) => runs)]).toEqual([true, [1, 1, 1]]);
});

test.each(["runSequential", "runPipeline"])("%s stops at a pause, resilient or not", async (method) => {
  const later = tool("later");
  const team = new Coordinator([caller("a", [risky()]), caller("b", [later])]);
  const paused = await team[method]("go", { resilient: true });
  expect([paused.map(({ status }) => status), later.runs]).toEqual([["paused"], 0]);
  expect((await team[method]("go", resuming(paused[0]))).map(({ ok }) => ok)).toEqual([true, true]);
});

test("run.ask waits for an answer, and what came before it is not done again", async () => {
  let drafts = 0;
  const agent = new FunctionAgent("a", async (_task, run) => {
    const draft = await run.effect("draft", () => ++drafts);
    const [colour, size] = await Promise.all([
      run.ask("colour", "Which colour?"),
      run.ask("size", { input: { max: 3 } }),
    ]);
    return [draft, colour.answer, size.answer];
  });
  const paused = await agent.step("go");
  expect(paused.pending).toMatchObject([
    { kind: "question", path: "a/colour", input: "Which colour?" },
    { input: { max: 3 } },
  ]);
  const decisions = Object.fromEntries(paused.pending.map(({ id }, index) => [id, { answer: index }]));
  expect((await agent.step("go", resuming(paused, decisions))).value).toEqual([1, 0, 1]);
});

test("a catch cannot carry on past a pause", async () => {
  const seen = [];
  const agent = new FunctionAgent("a", async (_task, run) => {
    await run.ask("q", "?").catch((error) => seen.push(isInterrupt(error)));
    await run.effect("send", () => seen.push("sent")).catch(() => {});
    return "done";
  });
  expect([(await agent.step("go")).status, seen]).toEqual(["paused", [true]]);
});

test("a sibling in flight finishes and is recorded before the pause is announced", async () => {
  let runs = 0;
  const agent = new FunctionAgent("a", (_task, run) =>
    Promise.all([
      run.ask("q", "?"),
      run.effect("slow", () =>
        tick()
          .then(tick)
          .then(() => ++runs),
      ),
    ]),
  );
  const paused = await agent.step("go");
  expect(runs).toBe(1);
  expect((await agent.step("go", resuming(paused, only(paused, { answer: "x" })))).value).toEqual([{ answer: "x" }, 1]);
});

test("a tool that pauses is entered again from its top, with the same idempotency key", async () => {
  const keys = [];
  let booked = 0;
  const book = tool("book", async (_args, { run, idempotencyKey }) => {
    keys.push(idempotencyKey);
    await run.effect("hold", () => ++booked);
    return (await run.ask("seat", "Which seat?")).answer;
  });
  const agent = caller("a", [book]);
  const paused = await agent.step("go", { budget: { maxToolCalls: 1 } });
  const done = await agent.step("go", {
    ...resuming(paused, only(paused, { answer: "3A" })),
    budget: { maxToolCalls: 1 },
  });
  expect([done.output, booked, keys]).toEqual(["3A", 1, [keys[0], keys[0]]]);
});

test("the input that was approved is what runs, whatever a hook would make of it now", async () => {
  let stamp = 0;
  const hooks = [{ name: "stamp", tool: (call, next) => next({ ...call, input: { stamp: ++stamp } }) }];
  const show = risky("show", (args) => args);
  const paused = await callTool(show, {}, { hooks });
  expect((await callTool(show, {}, { hooks, ...resuming(paused) })).value).toEqual(paused.pending[0].input);
});

test("a hook's retry of an approved call does not ask again", async () => {
  const flaky = risky("flaky", () => (flaky.runs < 2 ? Promise.reject(new Error("flake")) : "ok"));
  const hooks = [{ name: "retry", tool: (call, next) => next(call).catch(() => next(call)) }];
  const paused = await callTool(flaky, {}, { hooks });
  expect([paused.pending.length, (await callTool(flaky, {}, { hooks, ...resuming(paused) })).output]).toEqual([
    1,
    "ok",
  ]);
});

test("a hook that reviews a result keeps it in an effect, so the tool runs once", async () => {
  const fetching = tool("fetch");
  const review = {
    name: "review",
    async tool(call, next) {
      const result = await call.run.effect("result", () => next(call));
      await call.run.ask("review", { kind: "approval", input: result.output });
      return result;
    },
  };
  const paused = await callTool(fetching, {}, { hooks: [review] });
  expect([(await callTool(fetching, {}, { hooks: [review], ...resuming(paused) })).output, fetching.runs]).toEqual([
    "fetch done",
    1,
  ]);
});

test("a hook that pauses after a tool, and keeps nothing, does not make it run twice", async () => {
  const send = tool("send");
  const hooks = [
    {
      name: "late",
      tool: (call, next) => next(call).finally(() => call.run.ask("ok", { kind: "approval", input: 1 })),
    },
  ];
  const again = await callTool(send, {}, { hooks, ...resuming(await callTool(send, {}, { hooks })) });
  expect([again.pending.map(({ kind }) => kind), send.runs]).toEqual([["in_doubt"], 1]);
});

test("a failure outranks the pause of its sibling", async () => {
  const failing = new FunctionAgent("failing", () => tick().then(() => Promise.reject(new Error("boom"))));
  await expect(new Coordinator([caller("a", [risky()]), failing]).runParallel("go")).rejects.toThrow("boom");
});

test("an error that was caught is replayed as that error", async () => {
  let tries = 0;
  const agent = new FunctionAgent("a", async (_task, run) => {
    const first = await run
      .effect("try", () => Promise.reject(new Error(`try ${++tries}`)))
      .catch(({ message }) => message);
    await run.ask("q", "?");
    return first;
  });
  const paused = await agent.step("go");
  expect((await agent.step("go", resuming(paused, only(paused, { answer: 1 })))).output).toBe("try 1");
});

test("after a resume usage and messages cover the whole step, and finished work emits nothing", async () => {
  const reply = (messages) => ({
    ...(messages.at(-1).role === "tool" ? { content: "ok" } : calls("look", "pay")),
    usage: tokens(5),
  });
  const agent = scripted(reply, [tool("look"), risky()]);
  const history = [{ role: "user", content: "earlier" }];
  const first = stream(agent, "go", { history });
  expect((await collect(first)).slice(-2)).toMatchObject([{ type: "agent.end", status: "paused" }, { type: "pause" }]);

  const second = stream(agent, "go", resuming(await first.result));
  expect(
    (await collect(second)).map(({ type, tool, resumed }) => [type, tool, resumed].filter(Boolean).join(" ")),
  ).toEqual([
    ...["agent.start true", "tool.start pay true", "tool.end pay"],
    ...["model.start", "text.delta", "model.end", "agent.end"],
  ]);
  expect(await second.result).toMatchObject({ usage: tokens(10), messages: { length: 5 } });
});

test.each([
  { maxModelCalls: 3 },
  { maxToolCalls: 2 },
  { maxTokens: 35 },
  { maxCostUsd: 35, prices: { scripted: { input: 1e6, output: 0 } } },
])("spending against %j survives a resume", async (budget) => {
  const reply =
    (...wanted) =>
    (messages) => ({ ...(messages.length > 1 ? { content: "ok" } : calls(...wanted)), usage: tokens(10) });
  const chain = new ChainAgent("c", [
    scripted(reply("look"), [tool("look")]),
    scripted(reply("look", "pay"), [tool("look"), risky()]),
  ]);
  const paused = await chain.step("go", { budget });
  expect((await failureOf(chain.step("go", { ...resuming(paused), budget }))).code).toBe("budget_exceeded");
});

test("variables survive a resume", async () => {
  const taint = {
    name: "taint",
    tool: (call, next) =>
      next(call).finally(() => call.tool.name === "read" && call.run.variables.set("tainted", true)),
    guard: ({ run, tool: { name } }) =>
      name === "write" && run.variables.get("tainted") ? { deny: "tainted" } : "allow",
  };
  const turns = [calls("read"), calls("pay"), calls("write")];
  const agent = scripted(
    (messages) => turns[(messages.length - 1) / 2] ?? messages.at(-1).content,
    [tool("read"), risky(), tool("write")],
  );
  const paused = await agent.step("go", { hooks: [taint] });
  expect((await agent.step("go", { ...resuming(paused), hooks: [taint] })).output).toContain("tainted");
});

test("changing a result or a pending item does not change the state", async () => {
  const agent = new FunctionAgent("a", async (_task, run) => {
    const list = await run.effect("list", () => [1]);
    list.push(2);
    return [
      list,
      (
        await callTool(
          risky("show", (args) => args),
          { n: 1 },
          { run },
        )
      ).value,
    ];
  });
  const paused = await agent.step("go");
  paused.pending[0].input.n = 9;
  expect((await agent.step("go", resuming(paused))).value).toEqual([[1, 2], { n: 1 }]);
});

test("a step that pauses before it is awaited is no unhandled rejection", async () => {
  const slow = new FunctionAgent("slow", () => tick().then(tick));
  const agent = new FunctionAgent("a", async (_task, run) => {
    const started = [run.step(slow, "x"), run.step(caller("b", [risky()]), "x"), callTool(risky(), {}, { run })];
    for (const each of started) await each;
  });
  expect((await agent.step("go")).pending).toHaveLength(2);
});
