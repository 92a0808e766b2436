import { expect, test } from "vitest";
import {
  AgentTool,
  ChainAgent,
  callTool,
  FunctionAgent,
  LlmAgent,
  MockProvider,
  ScriptedProvider,
  stream,
  withProvider,
} from "../index.js";
import { add, caller, collect, failureOf, never, scripted, tokens, tool } from "../runs.fixture.js";

function logging(name, log) {
  const note = (kind) => (subject, next) => log.push(`${name} ${kind} ${subject.agent}`) && next(subject);
  return { name, agent: note("agent"), model: note("model"), tool: note("tool") };
}

test("hooks in the options wrap everything nested, outside the agent's own, which wrap it alone", async () => {
  const log = [];
  const inner = new AgentTool(new LlmAgent("inner", new MockProvider()));
  const outer = caller("outer", [inner], [["inner", { input: "x" }]], { hooks: [logging("own", log)] });
  await outer.step("go", { hooks: [logging("all", log)] });
  expect(log).toEqual([
    ...["all agent outer", "own agent outer", "all model outer", "own model outer", "all tool outer", "own tool outer"],
    ...["all agent inner", "all model inner", "all model outer", "own model outer"],
  ]);
});

test("a hook runs once for a step, streamed or not, even when it is given twice", async () => {
  const log = [];
  const hook = logging("h", log);
  await stream(new FunctionAgent("a", () => 1, { hooks: [hook] }), "go", { hooks: [hook] }).result;
  expect(log).toEqual(["h agent a"]);
});

test("an agent hook can change the task, the history and the result", async () => {
  const history = [{ role: "user", content: "earlier" }];
  const hook = {
    name: "h",
    async agent(step, next) {
      const result = await next({ ...step, task: "new", history });
      return { ...result, output: `${result.output}!` };
    },
  };
  const provider = new ScriptedProvider(["ok"]);
  expect((await new LlmAgent("a", provider).step("old", { hooks: [hook] })).output).toBe("ok!");
  expect(provider.requests[0].messages).toEqual([...history, { role: "user", content: "new" }]);
});

test("an agent hook can try again, and both attempts are paid for", async () => {
  const again = { name: "again", agent: (step, next) => next(step).catch(() => next(step)) };
  const agent = scripted([
    { refusal: "no", usage: tokens(1) },
    { content: "yes", usage: tokens(2) },
  ]);
  const result = await stream(agent, "go", { hooks: [again] }).result;
  expect(result).toMatchObject({ output: "yes", usage: tokens(3), messages: [{ role: "user" }, { content: "yes" }] });
});

test("work that a hook starts skips that hook, and is counted", async () => {
  const judge = new LlmAgent("judge", new ScriptedProvider(() => ({ content: "fine", usage: tokens(10) })));
  const judging = {
    name: "judging",
    model: (request, next) => request.run.step(judge, "ok?").then(() => next(request)),
  };
  const result = await scripted([{ content: "hi", usage: tokens(1) }]).step("go", { hooks: [judging] });
  expect(result.usage).toEqual(tokens(11));
});

test("a model hook that calls again has the first deltas retracted", async () => {
  const twice = { name: "twice", model: (request, next) => next(request).then(() => next(request)) };
  const events = await collect(stream(scripted(["one", "two"]), "go", { hooks: [twice] }));
  expect(events.slice(2, 5)).toMatchObject([{ text: "one" }, { type: "model.retry", attempt: 2 }, { text: "two" }]);
});

test("a model hook can hold back deltas, so that listeners see only its own text", async () => {
  const redact = {
    name: "redact",
    async model(request, next) {
      const completion = await next({ ...request, stream: false });
      return { ...completion, choices: [{ ...completion.choices[0], message: { role: "assistant", content: "***" } }] };
    },
  };
  const text = JSON.stringify(await collect(stream(scripted(["secret"]), "go", { hooks: [redact] })));
  expect([text.includes("secret"), text.includes('"text":"***"')]).toEqual([false, true]);
});

test("an input that a hook rewrites is validated again, and is what guards see", async () => {
  const seen = [];
  const guard = { name: "g", guard: ({ input }) => seen.push(input) && "allow" };
  const setting = (b) => ({ name: "set", tool: (call, next) => next({ ...call, input: { ...call.input, b } }) });
  expect((await callTool(add, { a: 1, b: 1 }, { hooks: [guard, setting(5)] })).output).toBe("6");
  expect((await callTool(add, { a: 1, b: 1 }, { hooks: [guard, setting("x")] })).errorCode).toBe("invalid_arguments");
  expect(seen).toEqual([{ a: 1, b: 5 }]);
});

test("a tool hook can retry with one idempotency key, and fresh effect keys", async () => {
  const keys = [];
  const flaky = tool("flaky", (_args, { run, idempotencyKey }) =>
    run.effect("send", () => (keys.push(idempotencyKey) < 2 ? Promise.reject(new Error("flake")) : "sent")),
  );
  const retry = { name: "retry", tool: (call, next) => next(call).catch(() => next(call)) };
  expect((await callTool(flaky, {}, { hooks: [retry] })).output).toBe("sent");
  expect(keys).toEqual([keys[0], keys[0]]);
});

test("a hook's own signal stops that call alone", async () => {
  const deadline = { name: "deadline", tool: (call, next) => next({ ...call, signal: AbortSignal.timeout(20) }) };
  const { output } = await caller("a", [tool("hang", never), tool("quick")]).step("go", { hooks: [deadline] });
  expect(output).toMatch(/timed out.*outcome is unknown\.\|quick done$/);
});

test.each([
  [["allow", "ask"], { pending: [{ kind: "approval" }] }],
  [["ask", { deny: "no way" }, "allow"], { errorCode: "denied", output: expect.stringContaining("no way") }],
  [[undefined], { errorCode: "denied" }],
  [[true], { errorCode: "denied" }],
  [[new Error("policy store down")], { errorCode: "denied" }],
])("the strictest guard wins, and an unclear one denies: %j", async (verdicts, expected) => {
  const target = tool("t");
  const hooks = verdicts.map((verdict, index) => ({
    name: `g${index}`,
    guard: () => (verdict instanceof Error ? Promise.reject(verdict) : verdict),
  }));
  expect(await callTool(target, {}, { hooks })).toMatchObject(expected);
  expect(target.runs).toBe(0);
});

test("delegating does not escape an agent's guard", async () => {
  const wipe = tool("wipe");
  const hooks = [{ name: "no-wipe", guard: (call) => (call.tool.name === "wipe" ? { deny: "never" } : "allow") }];
  const helper = new AgentTool(new ChainAgent("helper", [caller("deep", [wipe])]));
  const { output } = await caller("boss", [helper], [["helper", { input: "x" }]], { hooks }).step("go");
  expect([output, wipe.runs]).toEqual(['Error: The guard "no-wipe" denied this call: never', 0]);
});

test.each([
  ["agent", "invalid_result"],
  ["model", "bad_response"],
])("an %s hook that returns nothing is an error", async (method, code) => {
  const hooks = [{ name: "forgetful", [method]: async (subject, next) => void (await next(subject)) }];
  expect((await failureOf(scripted(["hi"]).step("go", { hooks }))).code).toBe(code);
});

test("withProvider swaps every model, and a swap for one agent wins in either order", async () => {
  const real = { name: "real", chat: () => expect.unreachable() };
  const chain = new ChainAgent("c", [new LlmAgent("first", real), new LlmAgent("second", real)]);
  const suffix = (text) => new ScriptedProvider((messages) => messages.at(-1).content + text);
  const hooks = [withProvider(suffix(" one"), { agent: "first" }), withProvider(suffix(" all"))];
  expect((await chain.step("go", { hooks })).output).toBe("go one all");
  expect((await chain.step("go", { hooks: hooks.toReversed() })).output).toBe("go one all");
});
