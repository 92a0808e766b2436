import { expect, test } from "vitest";
import { AgentTool, FunctionAgent, FunctionCallingAgent, LlmAgent, ScriptedProvider } from "../../src/index.js";
import { caller, chunk, collect, gate, never, streaming, tokens, tool } from "../../src/runs.fixture.js";
import { answerOf, asker, echo, message, mounted, stateOf } from "./server-calls.fixture.js";

const byName = { authenticate: ({ headers }) => ({ id: headers.get("authorization"), scopes: [] }) };
const counter = new FunctionAgent("counter", (_task, run) => `${run.history.length}`);
const chunksIn = (events) =>
  events.flatMap(({ artifactUpdate: update }) =>
    update ? [[update.artifact.parts[0].text, update.append ?? false, update.lastChunk ?? false]] : [],
  );

test("a context keeps its own history, and is another context to another caller", async () => {
  const { as } = mounted(counter, byName);
  const replies = [];
  for (const [name, contextId] of ["a1", "a1", "a2", "b1", "a1"]) {
    replies.push(answerOf(await as(name).say("x", { contextId })));
  }
  expect(replies).toEqual(["0", "2", "0", "0", "4"]);
});

test("to anyone but its caller, a task does not exist", async () => {
  const { as } = mounted(asker, { ...byName, push: { allow: ["http://127.0.0.1/"] } });
  const { id } = await as("ann").say("x", { messageId: "m" });
  const bob = as("bob");
  const tries = [
    ...["GetTask", "CancelTask", "SubscribeToTask"].map((method) => bob.codeOf(method, { id })),
    bob.codeOf("ListTaskPushNotificationConfigs", { taskId: id }),
    bob.codeOf("SendMessage", { message: message("red", { taskId: id }) }),
  ];
  expect(await Promise.all(tries)).toEqual(Array(5).fill(-32001));
  expect((await bob.result("ListTasks", {})).totalSize).toBe(0);
  expect((await bob.say("x", { messageId: "m" })).id).not.toBe(id);
  expect(stateOf(await as("ann").get(id))).toBe("INPUT_REQUIRED");
});

test("a repeated message runs once, at the same time or later, and so does a repeated answer", async () => {
  const refund = tool("refund", undefined, { needsApproval: true });
  const { say, result } = mounted(caller("desk", [refund]));
  const thrice = async (text, fields) => [
    ...(await Promise.all([say(text, fields), say(text, fields)])),
    await say(text, fields),
  ];
  const asked = await thrice("go", { messageId: "first" });
  expect(asked.map(stateOf)).toEqual(Array(3).fill("INPUT_REQUIRED"));
  const done = await thrice("yes", { messageId: "second", taskId: asked[0].id });
  expect(done.map(answerOf)).toEqual(Array(3).fill("refund done"));
  expect([refund.runs, (await result("ListTasks", {})).totalSize]).toEqual([1, 1]);
});

test("a pause shows what is pending and nothing of the run, and a bad answer leaves it as it was", async () => {
  const refund = tool("refund", undefined, { needsApproval: true });
  const { say, get, codeOf } = mounted(caller("desk", [refund]));
  const paused = await say("go");
  const { pending } = paused.status.message.parts[1].data;
  expect(pending).toEqual([
    { id: expect.any(String), kind: "approval", tool: "refund", toolCallId: expect.any(String), input: {} },
  ]);
  expect(JSON.stringify(paused)).not.toMatch(/nonce|entries|"path"/);

  const deciding = (decisions) => ({ taskId: paused.id, parts: [{ data: { decisions } }] });
  for (const fields of [{ taskId: paused.id }, deciding({ other: { approved: true } })]) {
    expect(await codeOf("SendMessage", { message: message("maybe", fields) })).toBe(-32602);
  }
  expect(await get(paused.id)).toEqual(paused);
  expect(answerOf(await say("", deciding({ [pending[0].id]: { approved: true } })))).toBe("refund done");
});

test("a working task takes no message, and cancelling it stops its work", async () => {
  const signals = [];
  const started = gate();
  const stuck = new FunctionAgent("stuck", (_task, run) => started.open(signals.push(run.signal)) ?? never());
  const { begin, result, codeOf } = mounted(stuck);
  const task = await begin("x");
  await started;
  expect(stateOf(task)).toBe("WORKING");
  expect(await codeOf("SendMessage", { message: message("y", { taskId: task.id }) })).toBe(-32004);
  for (const _ of [1, 2]) expect(stateOf(await result("CancelTask", { id: task.id }))).toBe("CANCELED");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test("an answer can return at once, while the task goes on", async () => {
  const slow = new FunctionAgent("slow", (_task, run) => run.ask("q", { input: "?" }).then(never));
  const { say, begin, result } = mounted(slow);
  const { id } = await say("x");
  expect(stateOf(await begin("y", { taskId: id }))).toBe("WORKING");
  expect(stateOf(await result("CancelTask", { id }))).toBe("CANCELED");
});

test("subscribers to a paused task all see it to its end", async () => {
  const { say, stream, result } = mounted(asker);
  const [answered, dropped] = [await say("x"), await say("x")];
  const streams = await Promise.all([answered, answered, dropped].map(({ id }) => stream("SubscribeToTask", { id })));
  await say("red", { taskId: answered.id });
  await result("CancelTask", { id: dropped.id });
  const seen = (await Promise.all(streams.map(collect))).map((events) =>
    events.map(({ task, statusUpdate }) => ((task ?? statusUpdate) ? stateOf(task ?? statusUpdate) : "artifact")),
  );
  const whole = ["INPUT_REQUIRED", "WORKING", "artifact", "COMPLETED"];
  expect(seen).toEqual([whole, whole, ["INPUT_REQUIRED", "CANCELED"]]);
});

test("text streams in batches that add up to the one stored artifact", async () => {
  const provider = streaming(async function* () {
    for (let index = 0; index < 500; index++) yield chunk({ content: "ab" });
    yield chunk({}, "stop", tokens(4));
  });
  const { stream, get } = mounted(new LlmAgent("llm", provider));
  const events = await collect(await stream("SendStreamingMessage", { message: message("x") }));
  const chunks = chunksIn(events);
  expect(chunks.length).toBeLessThan(100);
  expect(chunks.map(([text]) => text).join("")).toBe("ab".repeat(500));
  expect(chunks.map(([, ...flags]) => flags)).toEqual(chunks.map((_, at) => [at > 0, at === chunks.length - 1]));
  expect(events.at(-1).statusUpdate.metadata).toEqual({ usage: tokens(4) });
  expect((await get(events[0].task.id)).artifacts).toEqual([
    { artifactId: "answer", parts: [{ text: "ab".repeat(500) }] },
  ]);
});

test("a dropped stream leaves the task working, and a new one starts from the text so far", async () => {
  const more = gate();
  const provider = streaming(async function* () {
    yield chunk({ content: "one " });
    await more;
    yield chunk({ content: "two" }, "stop");
  });
  const { stream } = mounted(new LlmAgent("llm", provider));
  let id;
  for await (const { artifactUpdate } of await stream("SendStreamingMessage", { message: message("x") })) {
    id = artifactUpdate?.taskId;
    if (id) break;
  }
  const following = await stream("SubscribeToTask", { id });
  more.open();
  const [{ task }, ...rest] = await collect(following);
  expect([answerOf(task), ...chunksIn(rest).map(([text]) => text)].join("")).toBe("one two");
  expect(stateOf(rest.at(-1).statusUpdate)).toBe("COMPLETED");
});

test("the answer replaces the text before a tool call, and a nested agent's text is never sent", async () => {
  const inner = new AgentTool(new LlmAgent("inner", new ScriptedProvider(["PRIVATE"])));
  const script = [{ content: "Wait.", toolCalls: [{ name: "inner", arguments: { input: "x" } }] }, "Done."];
  const { stream } = mounted(new FunctionCallingAgent("outer", new ScriptedProvider(script), [inner]));
  const events = await collect(await stream("SendStreamingMessage", { message: message("x") }));
  expect(chunksIn(events).reduce((all, [text, append]) => (append ? all + text : text), "")).toBe("Done.");
  expect(JSON.stringify(events)).not.toContain("PRIVATE");
});

test("an exception fails the task, and its text goes to onError alone, once", async () => {
  const heard = [];
  const broken = new FunctionAgent("broken", () => Promise.reject(new Error("SECRET")));
  const task = await mounted(broken, { onError: ({ message }) => heard.push(message) }).say("x");
  expect([stateOf(task), JSON.stringify(task).includes("SECRET")]).toEqual(["FAILED", false]);
  expect(heard).toEqual([expect.stringContaining("SECRET")]);
});

test("the hooks, budget, context and principal reach the run", async () => {
  const who = tool("who", (_args, { context, run }) => `${context} ${run.principal.id}`);
  const hooks = [{ name: "g", guard: (call) => (call.tool.name === "no" ? { deny: "Closed." } : "allow") }];
  const agent = caller("desk", [who, tool("no")]);
  const ask = (options) =>
    mounted(agent, { ...byName, ...options })
      .as("ann")
      .say("x");
  expect(answerOf(await ask({ hooks, context: "shop" }))).toMatch(/^shop ann\|.*Closed\.$/);
  expect(stateOf(await ask({ budget: { maxModelCalls: 1 } }))).toBe("FAILED");
});

test("past maxTasks, tasks that have ended are forgotten before one that waits", async () => {
  const mixed = new FunctionAgent("mixed", (task, run) => run.step(task === "ask" ? asker : echo, task));
  const { say, codeOf } = mounted(mixed, { maxTasks: 2 });
  const tasks = [await say("ask"), await say("a"), await say("b")];
  const codes = await Promise.all(tasks.map(({ id }) => codeOf("GetTask", { id })));
  expect(codes).toEqual([undefined, -32001, undefined]);
});

test("no more than maxTasks work at once", async () => {
  const { call } = mounted(new FunctionAgent("stuck", never), { maxTasks: 2 });
  const begin = () => call("SendMessage", { message: message("x"), configuration: { returnImmediately: true } });
  const replies = await Promise.all([begin(), begin(), begin()]);
  expect(replies.flatMap(({ error }) => error?.message ?? [])).toEqual([expect.stringContaining("Try again later")]);
});

test("closing stops the work and answers whoever waits", async () => {
  const started = gate();
  const { codeOf, close } = mounted(new FunctionAgent("stuck", (_task, run) => started.open(run.signal) ?? never()));
  const waiting = codeOf("SendMessage", { message: message("x") });
  const signal = await started;
  await close();
  expect([await waiting, signal.aborted, await codeOf("ListTasks", {})]).toEqual([-32603, true, -32603]);
});
