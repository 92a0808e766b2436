import { expect, onTestFinished, test } from "vitest";
import { abandon, FunctionAgent, InMemoryRunStore } from "../../src/index.js";
import { caller, collect, gate, never, tool } from "../../src/runs.fixture.js";
import { runStores } from "../../src/store/index.js";
import { answerOf, asker, echo, message, mounted, stateOf } from "./server-calls.fixture.js";

const statuses = async (store) => (await store.list()).map(({ status }) => status).sort();

/** A store with one task that was working when its server closed. */
async function interrupted() {
  const store = new InMemoryRunStore();
  const started = gate();
  const first = mounted(new FunctionAgent("echo", () => started.open() ?? never()), { store });
  const { id } = await first.begin("x", { messageId: "m" });
  await started;
  await first.close();
  return { store, id };
}

test("each task is one run, with the status of its task", async () => {
  const store = new InMemoryRunStore();
  const { say, result } = mounted(asker, { store });
  const [done, dropped] = [await say("a"), await say("b"), await say("c")];
  await say("red", { taskId: done.id });
  await result("CancelTask", { id: dropped.id });
  expect(await statuses(store)).toEqual(["abandoned", "completed", "paused"]);
});

test("the next server has the tasks, the contexts, the message ids and the push configs", async () => {
  let runs = 0;
  const agent = new FunctionAgent("counter", (_task, run) => `${run.history.length} ${++runs}`);
  const options = { store: new InMemoryRunStore(), push: { allow: ["http://127.0.0.1/"] } };
  const first = mounted(agent, options);
  const task = await first.say("x", { contextId: "c", messageId: "m" });
  const config = await first.result("CreateTaskPushNotificationConfig", { taskId: task.id, url: "http://127.0.0.1/" });
  await first.close();

  const { say, result } = mounted(agent, options);
  expect(await say("x", { messageId: "m" })).toEqual(task);
  expect(answerOf(await say("y", { contextId: "c" }))).toBe("2 2");
  expect((await result("ListTaskPushNotificationConfigs", { taskId: task.id })).configs).toEqual([config]);
});

test("a task that has left memory is still found, and its message still runs once", async () => {
  const work = tool("work");
  const { say, get } = mounted(caller("desk", [work]), { store: new InMemoryRunStore(), maxTasks: 1 });
  const task = await say("x", { messageId: "m" });
  await say("y");
  expect([await get(task.id), await say("x", { messageId: "m" }), work.runs]).toEqual([task, task, 2]);
});

test("work that a closing server stopped goes on in the next, with no call to start it", async () => {
  const { store, id } = await interrupted();
  expect(await statuses(store)).toEqual(["running"]);
  const ran = gate();
  const { say } = mounted(new FunctionAgent("echo", () => ran.open() ?? "again"), { store });
  await ran;
  expect(await say("x", { messageId: "m" })).toMatchObject({ id, artifacts: [{ parts: [{ text: "again" }] }] });
});

test("a task that is cancelled while a dead runner's lease lasts stays cancelled", async () => {
  const { store, id } = await interrupted();
  await store.claim(`a2a-${id}`, { agent: "echo", leaseMs: 300 });
  const second = mounted(new FunctionAgent("echo", never), { store });
  expect(stateOf(await second.result("CancelTask", { id }))).toBe("CANCELED");
  await second.close();
  expect([stateOf(await mounted(echo, { store }).get(id)), await statuses(store)]).toEqual(["CANCELED", ["cancelled"]]);
});

test("a task whose run was abandoned from outside ends when it is answered", async () => {
  const store = new InMemoryRunStore();
  const { say } = mounted(asker, { store });
  const { id } = await say("x");
  await abandon(asker, { store, runId: `a2a-${id}` });
  expect(stateOf(await say("red", { taskId: id }))).toBe("CANCELED");
});

test("a push config can be stored while the task's run is writing", async () => {
  const [store, go] = [runStores.make("sqlite::memory:"), gate()];
  onTestFinished(() => store.close());
  const options = { store, push: { allow: ["http://127.0.0.1/"] } };
  const agent = caller("desk", [tool("wait", () => go)]);
  const { begin, result, stream } = mounted(agent, options);
  const { id } = await begin("x");
  await result("CreateTaskPushNotificationConfig", { taskId: id, id: "p", url: "http://127.0.0.1/" });
  await result("DeleteTaskPushNotificationConfig", { taskId: id, id: "p" });
  const events = await stream("SubscribeToTask", { id });
  go.open("waited");
  await collect(events);
  expect(answerOf(await mounted(agent, options).get(id))).toBe("waited");
});

test("a message that cannot be stored is refused without the store's words, and can be sent again", async () => {
  const store = new InMemoryRunStore();
  const { call, say } = mounted(echo, { store });
  store.append = () => Promise.reject(new Error("SECRET"));
  const { error } = await call("SendMessage", { message: message("x", { messageId: "m" }) });
  expect([error.code, error.message.includes("SECRET")]).toEqual([-32603, false]);
  delete store.append;
  expect(answerOf(await say("x", { messageId: "m" }))).toBe("x!");
});

test("a task in a newer format is reported, and hides no other", async () => {
  const store = new InMemoryRunStore();
  await mounted(echo, { store }).say("x");
  const lease = await store.claim("a2a-new", { agent: "echo", leaseMs: 1000 });
  await store.append(lease, [{ type: "variable", key: "spineagent.a2a", value: { version: 2 } }]);
  await store.release(lease, "completed");
  const heard = [];
  const { result } = mounted(echo, { store, onError: ({ message }) => heard.push(message) });
  expect([(await result("ListTasks", {})).totalSize, heard]).toEqual([1, [expect.stringContaining("Upgrade")]]);
});
