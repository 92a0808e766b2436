import { expect, test } from "vitest";
import { FunctionAgent, LlmAgent, ScriptedProvider, stream } from "../index.js";
import { collect, failureOf, gate, never, tick, tokens } from "../runs.fixture.js";

const inRun = (work, options = {}) => new FunctionAgent("root", (_task, run) => work(run)).step("go", options);
const upper = new FunctionAgent("upper", (task) => task.toUpperCase());
const costing = (count, name = "llm") =>
  new LlmAgent(name, new ScriptedProvider(() => ({ content: "ok", usage: tokens(count) })));

test("a nested step inherits context and principal, and its usage counts above", async () => {
  const principal = { id: "ann", scopes: ["read"] };
  const inner = new FunctionAgent("inner", async (_task, run) => {
    await run.step(costing(7), "x");
    return [run.context, run.principal, run.usage.total_tokens];
  });
  const result = await inRun(async (run) => (await run.step(inner, "x")).value, { context: { n: 1 }, principal });
  expect(result).toMatchObject({ value: [{ n: 1 }, principal, 7], usage: tokens(7) });
});

test("a nested step can drop scopes, but cannot gain one or act for someone else", async () => {
  const who = new FunctionAgent("who", (_task, run) => run.principal);
  const as = (principal) =>
    inRun(async (run) => (await run.step(who, "x", { principal })).value, {
      principal: { id: "ann", scopes: ["read", "write"] },
    });
  expect((await as({ id: "ann", scopes: ["read", "admin"] })).value).toEqual({ id: "ann", scopes: ["read"] });
  await expect(as({ id: "root", scopes: [] })).rejects.toThrow("not change the id");
});

test("a bare agent needs only a name and an output, and its usage is counted", async () => {
  const bare = { name: "bare", step: async (task) => ({ output: `${task}!`, usage: tokens(5) }) };
  const result = await inRun((run) => run.step(bare, "hi"));
  expect(result.value).toMatchObject({ status: "completed", agent: "bare", output: "hi!", value: "hi!" });
  expect(result.usage).toEqual(tokens(5));
});

test.each([
  ["passes its options on", (inner) => (task, options) => inner.step(task, options)],
  ["changes the task", (inner) => (task, options) => inner.step(`${task}!`, options)],
  ["passes nothing on", (inner) => (task) => inner.step(task)],
])("the usage of a wrapper that %s is counted once", async (_how, wrap) => {
  const result = await inRun((run) => run.step({ name: "llm", step: wrap(costing(7)) }, "x"));
  expect(result.usage).toEqual(tokens(7));
});

test("a wrapper may step its agent twice, and each event arrives once", async () => {
  const twice = {
    name: "twice",
    step: (task, options) => upper.step(task, options).then(() => upper.step(task, options)),
  };
  const events = await collect(stream(twice, "a"));
  expect(events.filter(({ type }) => type === "agent.end").map(({ agent }) => agent)).toEqual([
    "upper",
    "upper",
    "twice",
  ]);
});

test.each([
  [undefined, "invalid_result"],
  [{ status: "paused", output: "" }, "invalid_result"],
  [{ ok: false, output: "", error: { code: "mine", message: "no" } }, "mine"],
])("a bare agent that resolves to %j fails the step", async (returned, code) => {
  const bare = { name: "bare", step: async () => returned };
  expect((await failureOf(inRun((run) => run.step(bare, "x")))).code).toBe(code);
});

test("a key used twice is duplicate_key, and a key of its own mends it", async () => {
  const repeat = (options) => inRun(async (run) => [await run.step(upper, "a"), await run.step(upper, "a", options)]);
  expect((await failureOf(repeat({}))).code).toBe("duplicate_key");
  expect((await repeat({ key: "again" })).value).toHaveLength(2);
});

test("a slash in a key does not reach into another path", async () => {
  const { value } = await inRun(async (run) => [
    await run.effect("a/b", (own) => own.path),
    await run.effect("a", (own) => own.effect("b", ({ path }) => path)),
  ]);
  expect(value).toEqual(["root/a%2Fb", "root/a/b"]);
});

test("an effect's value passes through JSON on the first run", async () => {
  const { value } = await inRun((run) => run.effect("when", () => ({ at: new Date(0), gone: undefined })));
  expect(value).toStrictEqual({ at: "1970-01-01T00:00:00.000Z" });
  expect((await failureOf(inRun((run) => run.effect("big", () => 1n)))).code).toBe("not_serializable");
});

test("map keeps the order of the items and holds to its concurrency", async () => {
  let active = 0;
  let most = 0;
  const work = async (item) => {
    most = Math.max(most, ++active);
    for (let wait = item; wait > 0; wait--) await tick();
    active--;
    return item * 2;
  };
  const { value } = await inRun((run) => run.map([5, 1, 3, 0, 2], work, { concurrency: 2 }));
  expect([value, most]).toEqual([[10, 2, 6, 0, 4], 2]);
});

test("equal items of a map have keys of their own", async () => {
  const { value } = await inRun((run) =>
    run.map(["a", "a"], async (item, own) => (await own.step(upper, item)).output),
  );
  expect(value).toEqual(["A", "A"]);
});

test("the first failure of a map cancels its siblings and starts no more", async () => {
  const signals = [];
  const work = async (item, own) => {
    signals.push(own.signal);
    if (item === "hang") return never();
    throw new Error("boom");
  };
  const error = await failureOf(inRun((run) => run.map(["hang", "fail", "later"], work, { concurrency: 2 })));
  expect([error.message, signals.length, signals[0].aborted]).toEqual(["boom", 2, true]);
});

test("a resilient map puts each failure in its place", async () => {
  const work = (item) => item || Promise.reject(new Error("zero"));
  const { value } = await inRun((run) => run.map([1, 0], work, { resilient: true }));
  expect(value).toMatchObject([
    { ok: true, value: 1 },
    { ok: false, error: { code: "agent_failed", message: "zero" } },
  ]);
});

test.each([0, -1, 1.5, Number.NaN])("concurrency %d is refused", async (concurrency) => {
  expect((await failureOf(inRun((run) => run.map([1], () => 1, { concurrency })))).code).toBe("invalid_config");
});

test("work that nobody waited for is cancelled when its step ends, and the run takes no more", async () => {
  const started = gate();
  let kept;
  let floating;
  await inRun(async (run) => {
    kept = run;
    floating = failureOf(run.step(new FunctionAgent("slow", () => started.open() ?? never()), "x"));
    await started;
  });
  expect((await floating).code).toBe("cancelled");
  expect((await failureOf(kept.effect("late", () => 1))).code).toBe("closed");
});

test("nesting 200 deep works, and endless nesting is an error", async () => {
  const down = new FunctionAgent("down", async (task, run) =>
    task === "0" ? "floor" : (await run.step(down, `${task - 1}`)).output,
  );
  expect((await down.step("200")).output).toBe("floor");
  expect(await failureOf(down.step("-1"))).toMatchObject({ code: "budget_exceeded", context: { limit: "maxDepth" } });
});

test.each([[undefined], [42], [[{ role: "user", content: "hi" }]]])("the task %j is refused", async (task) => {
  expect((await failureOf(upper.step(task))).code).toBe("invalid_input");
});

test("content parts are on run.input, and the task is their text", async () => {
  const parts = [
    { type: "text", text: "look" },
    { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } },
  ];
  expect((await new FunctionAgent("a", (task, run) => [task, run.input]).step(parts)).value).toEqual(["look", parts]);
});

test("a misspelt option is refused, and one that is no slip passes", async () => {
  await expect(upper.step("a", { budgets: {} })).rejects.toThrow("Did you mean budget?");
  await expect(inRun((run) => run.step(upper, "a", { Hooks: [] }))).rejects.toThrow("Did you mean hooks?");
  expect((await upper.step("a", { tenant: 1 })).output).toBe("A");
});
