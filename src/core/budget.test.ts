import { expect, test, vi } from "vitest";
import { AgentTool, Coordinator, FunctionAgent, LlmAgent, ScriptedProvider } from "../index.js";
import {
  caller,
  calls,
  expectValidHistory,
  failureOf,
  never,
  resultsIn,
  scripted,
  tick,
  tokens,
  tool,
} from "../runs.fixture.js";

const endless = (name = "agent", work = tool("work")) =>
  scripted(() => ({ ...calls("work"), usage: tokens(60, 40) }), [work], {}, name);
const answering = (usage, model = "m") =>
  new LlmAgent("a", new ScriptedProvider(() => ({ content: "hi", usage }), { model }));

test("maxModelCalls is exact across parallel branches, resilient or not", async () => {
  const provider = new ScriptedProvider(() => "hi");
  const team = new Coordinator(Array.from({ length: 10 }, () => new LlmAgent("same", provider)));
  const error = await failureOf(team.runParallel("go", { budget: { maxModelCalls: 4 }, resilient: true }));
  expect(error).toMatchObject({ code: "budget_exceeded", context: { limit: "maxModelCalls", max: 4 } });
  expect(provider.requests).toHaveLength(4);
});

test("a run may use its budget to the last call and token", async () => {
  const budget = { maxModelCalls: 1, maxToolCalls: 0, maxTokens: 10, maxDepth: 0 };
  expect((await answering(tokens(10)).step("go", { budget })).ok).toBe(true);
});

test("maxToolCalls lets the calls in flight finish, and says which did not run", async () => {
  const work = tool("work", () => tick().then(() => "worked"));
  const { result } = await failureOf(
    caller("a", [work], ["work", "work", "work"]).step("go", { budget: { maxToolCalls: 2 } }),
  );
  expect(resultsIn(result.messages)).toEqual(["worked", "worked", expect.stringContaining("did not run")]);
  expect(work.runs).toBe(2);
  await expectValidHistory(result.messages);
});

test("maxTokens overshoots by one call for each branch at most", async () => {
  const team = new Coordinator([endless("a"), endless("b"), endless("c")]);
  const { code, result } = await failureOf(team.runParallel("go", { budget: { maxTokens: 450 } }));
  expect(code).toBe("budget_exceeded");
  expect(result.usage.total_tokens).toBeGreaterThan(450);
  expect(result.usage.total_tokens).toBeLessThanOrEqual(450 + 3 * 100);
});

test("an answer that passes the limit fails the run, and is kept", async () => {
  const error = await failureOf(answering(tokens(11)).step("go", { budget: { maxTokens: 10 } }));
  expect(error).toMatchObject({ code: "budget_exceeded", result: { output: "hi", usage: tokens(11) } });
});

test("no catch carries on past the budget", async () => {
  const stubborn = new FunctionAgent("stubborn", (_task, run) => run.step(endless(), "x").catch(() => "fine"));
  expect((await failureOf(stubborn.step("go", { budget: { maxModelCalls: 2 } }))).code).toBe("budget_exceeded");
});

test("the root's budget is not turned into a tool error", async () => {
  const boss = caller("boss", [new AgentTool(endless("worker"))], [["worker", { input: "x" }]]);
  expect((await failureOf(boss.step("go", { budget: { maxModelCalls: 3 } }))).result.usage.total_tokens).toBeLessThan(
    300,
  );
});

test.each([{ maxModelCalls: 1 }, { maxTokens: 50 }, { timeoutMs: 0 }])(
  "a child's %j fails only that child",
  async (budget) => {
    const parent = new FunctionAgent("parent", async (_task, run) => [
      await run.step(endless(), "x", { budget }).catch(({ code }) => code),
      (await run.step(answering(tokens(1)), "y")).output,
    ]);
    expect((await parent.step("go", { budget: { maxTokens: 1000 } })).value).toEqual(["budget_exceeded", "hi"]);
  },
);

test("a child's looser budget does not lift its parent's", async () => {
  const work = tool("work");
  const parent = new FunctionAgent("p", (_task, run) =>
    run.step(endless("c", work), "x", { budget: { maxToolCalls: 9 } }),
  );
  await failureOf(parent.step("go", { budget: { maxToolCalls: 2 } }));
  expect(work.runs).toBe(2);
});

test("maxDepth counts levels of agents below the one that has it", async () => {
  const nest = (inner) => new FunctionAgent("n", async (task, run) => (await run.step(inner, task)).output);
  const twoDeep = nest(nest(new FunctionAgent("leaf", () => "leaf")));
  expect((await twoDeep.step("go", { budget: { maxDepth: 2 } })).output).toBe("leaf");
  expect((await failureOf(twoDeep.step("go", { budget: { maxDepth: 1 } }))).context.limit).toBe("maxDepth");
});

test("timeoutMs stops a tool that ignores its signal", async () => {
  const error = await failureOf(caller("a", [tool("hang", never)]).step("go", { budget: { timeoutMs: 50 } }));
  expect(error).toMatchObject({
    code: "budget_exceeded",
    context: { limit: "timeoutMs" },
    result: { status: "failed" },
  });
  await expectValidHistory(error.result.messages);
});

test("timeoutMs stops a loop that never yields to timers", async () => {
  const agent = scripted(() => calls("work"), [tool("work")], { maxSteps: Number.POSITIVE_INFINITY });
  expect((await failureOf(agent.step("go", { budget: { timeoutMs: 20 } }))).context.limit).toBe("timeoutMs");
});

test("a long timeout neither fires early nor leaves a timer", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const agent = new FunctionAgent("a", () => vi.advanceTimersByTime(1000) && "ok");
    expect((await agent.step("go", { budget: { timeoutMs: 2 ** 40 } })).output).toBe("ok");
    expect(vi.getTimerCount()).toBe(0);
  } finally {
    vi.useRealTimers();
  }
});

test("cost uses the cached prices", async () => {
  const usage = {
    ...tokens(1_000_000, 500_000),
    prompt_tokens_details: { cached_tokens: 400_000, cache_write_tokens: 100_000 },
  };
  const prices = { m: { input: 2, output: 10, cachedInput: 0.5, cacheWrite: 3 } };
  const result = await answering(usage).step("go", { budget: { prices } });
  expect(result.costUsd).toBeCloseTo(0.5 * 2 + 0.4 * 0.5 + 0.1 * 3 + 0.5 * 10);
  expect(result.usage).toEqual(usage);
});

test("maxCostUsd stops the run", async () => {
  const budget = { maxCostUsd: 0.25, prices: { scripted: { input: 1000, output: 1000 } } };
  const error = await failureOf(endless().step("go", { budget }));
  expect([error.context.limit, error.result.costUsd.toFixed(2)]).toEqual(["maxCostUsd", "0.30"]);
});

test("a dated model name falls back to the price of the model asked for", async () => {
  const inner = new ScriptedProvider([{ content: "hi", usage: tokens(1e6) }], { model: "gpt-2024-08" });
  const provider = { name: "p", model: "gpt", chat: (messages) => inner.chat(messages) };
  const budget = { maxCostUsd: 5, prices: { gpt: { input: 3, output: 0 } } };
  expect((await new LlmAgent("a", provider).step("go", { budget })).costUsd).toBe(3);
});

test.each(["other", "constructor"])("the unpriced model %j is an error under a cap, and never zero", async (model) => {
  const prices = { m: { input: 1, output: 1 } };
  const error = await failureOf(answering(tokens(1), model).step("go", { budget: { maxCostUsd: 1, prices } }));
  expect(error).toMatchObject({ code: "unpriced_model", message: expect.stringContaining(model) });
  expect(await answering(tokens(1), model).step("go", { budget: { prices } })).not.toHaveProperty("costUsd");
});

test("a provider that reports no usage cannot run under a token limit", async () => {
  const silent = {
    name: "silent",
    chat: async () => ({ choices: [{ message: { content: "hi" }, finish_reason: "stop" }] }),
  };
  const agent = new LlmAgent("a", silent);
  expect((await failureOf(agent.step("go", { budget: { maxTokens: 9 } }))).code).toBe("usage_missing");
  expect((await agent.step("go")).usage).toEqual(tokens(0));
});

test.each([
  [{ maxToken: 5 }, 'no limit named "maxToken"'],
  [{ maxTokens: Number.NaN }, "a number of 0 or more"],
  [{ maxCostUsd: 1 }, "needs budget.prices"],
  [{ prices: { m: { prompt: 1, completion: 2 } } }, "dollars per million tokens"],
])("the budget %j is refused", async (budget, message) => {
  await expect(answering(tokens(1)).step("go", { budget })).rejects.toThrow(message);
});

test("a hook's retries of a tool count against maxToolCalls", async () => {
  const work = tool("work");
  const hooks = [{ name: "twice", tool: (call, next) => next(call).then(() => next(call)) }];
  await failureOf(caller("a", [work]).step("go", { hooks, budget: { maxToolCalls: 1 } }));
  expect(work.runs).toBe(1);
});

test("the cost that an agent reports for itself counts, with or without tokens", async () => {
  const paid = { name: "paid", step: async () => ({ output: "ok", costUsd: 5 }) };
  const error = await failureOf(new Coordinator([paid]).runSequential("go", { budget: { maxCostUsd: 1, prices: {} } }));
  expect([error.code, error.result.costUsd]).toEqual(["budget_exceeded", 5]);
});
