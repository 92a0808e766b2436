import { expect, test } from "vitest";
import { FunctionAgent, InMemoryRunStore, SpineError } from "../../src/index.js";
import { collect, gate } from "../../src/runs.fixture.js";
import { answerOf, asker, mounted, stateOf } from "./server-calls.fixture.js";

/** A store whose calls fail while `fails` says so. */
function flaky() {
  const real = new InMemoryRunStore();
  const outage = { real, store: undefined, fails: (_args) => false };
  const call =
    (name) =>
    async (...args) => {
      if (outage.fails(args)) throw new Error("down");
      return real[name](...args);
    };
  const names = ["claim", "renew", "release", "load", "append", "list", "delete"];
  outage.store = Object.fromEntries(names.map((name) => [name, call(name)]));
  return outage;
}

async function working() {
  const [outage, started, go, reported, paid] = [flaky(), gate(), gate(), gate(), []];
  const agent = new FunctionAgent("worker", async (_task, run) => {
    await run.effect("wait", () => started.open() ?? go);
    await run.effect("pay", () => paid.push("paid"), { idempotent: false });
    return "ok";
  });
  const server = mounted(agent, { store: outage.store, onError: () => reported.open() });
  const { id } = await server.begin("x");
  await started;
  return { outage, go, reported, paid, agent, server, id, events: await server.stream("SubscribeToTask", { id }) };
}

test("a pause whose cancellation cannot be stored is unchanged", async () => {
  const outage = flaky();
  const { say, get, codeOf, result } = mounted(asker, { store: outage.store });
  const task = await say("x");
  outage.fails = () => true;
  expect([await codeOf("CancelTask", { id: task.id }), await get(task.id)]).toEqual([-32603, task]);
  outage.fails = () => false;
  expect(stateOf(await result("CancelTask", { id: task.id }))).toBe("CANCELED");
});

test("work whose cancellation cannot be stored goes on", async () => {
  const { outage, go, paid, server, id, events } = await working();
  outage.fails = () => true;
  expect(await server.codeOf("CancelTask", { id })).toBe(-32603);
  outage.fails = () => false;
  go.open();
  await collect(events);
  expect([answerOf(await server.get(id)), paid]).toEqual(["ok", ["paid"]]);
});

test.each([
  ["every call", () => true],
  ["the ending alone", (args) => JSON.stringify(args).includes('"state":"completed"')],
])("a task outlives a store that fails %s, and works once", async (_what, fails) => {
  const { outage, go, reported, paid, server, id, events } = await working();
  outage.fails = fails;
  go.open();
  await reported;
  expect(stateOf(await server.get(id))).toBe("WORKING");
  outage.fails = () => false;
  await collect(events);
  expect([answerOf(await server.get(id)), paid]).toEqual(["ok", ["paid"]]);
  expect(await outage.real.list()).toMatchObject([{ status: "completed", busy: false }]);
});

test("a task that is cancelled after an outage stays cancelled", async () => {
  const { outage, go, reported, paid, agent, server, id } = await working();
  outage.fails = (args) => JSON.stringify(args).includes('"type":"done"');
  go.open();
  await reported;
  expect(stateOf(await server.result("CancelTask", { id }))).toBe("CANCELED");
  await server.close();
  expect([stateOf(await mounted(agent, { store: outage.real }).get(id)), paid]).toEqual(["CANCELED", []]);
});

test("the failure of an agent's own store fails its task", async () => {
  const agent = new FunctionAgent("own", () => Promise.reject(new SpineError("store_failed", "Its own.")));
  expect(stateOf(await mounted(agent).say("x"))).toBe("FAILED");
});
