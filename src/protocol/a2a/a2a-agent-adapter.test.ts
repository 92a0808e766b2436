import { expect, test } from "vitest";
import { dying } from "../../core/crash.fixture.js";
import { A2AAgentAdapter, Coordinator, FunctionAgent, InMemoryRunStore, OfflineA2AStub } from "../../index.js";
import { failureOf, gate, never, resuming } from "../../runs.fixture.js";

const task = (state, parts = [], said = undefined) => ({
  id: "t",
  contextId: "c",
  status: { state, message: said && { parts: said } },
  artifacts: [{ artifactId: "a", parts }],
});

/** A peer that gives these tasks in turn. */
function giving(...tasks) {
  const sent = [];
  return { sent, agent: new A2AAgentAdapter({ send: async (message) => tasks[sent.push(message) - 1] }) };
}

/** A run whose runner died after the peer had answered, and before the answer was stored. */
async function cutShort() {
  const store = new InMemoryRunStore();
  for (let fatal = 1; ; fatal++) {
    const { agent, sent } = giving(task("completed", [{ text: "Paid." }]), task("completed", [{ text: "Again." }]));
    const options = { store, runId: `run-${fatal}` };
    await failureOf(agent.step("Pay.", { ...options, store: dying(store, fatal) }));
    if (sent.length === 0) continue;
    const { pending } = await agent.step("Pay.", options);
    const decide = (decision) => agent.step("Pay.", { ...options, decisions: { [pending[0].id]: decision } });
    return { pending, sent, decide };
  }
}

test.each([
  ["Paid by hand.", { output: "Paid by hand.", value: "Paid by hand." }],
  [{ paid: true }, { output: '{"paid":true}', value: { paid: true } }],
  [task("completed", [{ text: "Found it." }]), { output: "Found it." }],
])("a send that a crash cut short is in doubt, and takes the result %j", async (result, expected) => {
  const { pending, sent, decide } = await cutShort();
  expect(pending).toMatchObject([{ kind: "in_doubt", input: { message: "Pay.", messageId: sent[0].messageId } }]);
  expect(await decide({ result })).toMatchObject(expected);
  expect(sent).toHaveLength(1);
});

test("a send in doubt is retried under the same message id", async () => {
  const { sent, decide } = await cutShort();
  expect((await decide({ retry: true })).output).toBe("Again.");
  expect(sent[1]).toEqual(sent[0]);
});

test("a run whose task failed is tried again as a new task", async () => {
  const { agent, sent } = giving(task("failed"), task("completed", [{ text: "Done." }]));
  const options = { store: new InMemoryRunStore(), runId: "r" };
  await failureOf(agent.step("go", options));
  expect((await agent.step("go", options)).output).toBe("Done.");
  expect(sent[1].messageId).not.toBe(sent[0].messageId);
});

test("the chunks of an artifact join, and data in the last status is kept", async () => {
  const { agent } = giving(task("completed", [{ text: "Hel" }, { text: "lo" }], [{ data: { total: 3 } }]));
  expect(await agent.step("go")).toMatchObject({ output: 'Hello\n{"total":3}', value: { total: 3 } });
});

test("the output of one of our own agents crosses unchanged beside its value", async () => {
  const team = new Coordinator([new FunctionAgent("a", () => "one")]).asAgent("team", "sequential");
  const { output, value } = await team.step("go");
  expect(await new A2AAgentAdapter(new OfflineA2AStub(team)).step("go")).toMatchObject({ output, value });
});

test("a question with data keeps it, and takes data for an answer", async () => {
  const parts = [{ text: "Fill this in." }, { data: { size: null } }];
  const { agent, sent } = giving(task("input-required", [], parts), task("completed"));
  const paused = await agent.step("go");
  expect(paused.pending[0].input).toEqual({ text: "Fill this in.", parts });
  await agent.step("go", resuming(paused, { [paused.pending[0].id]: { answer: { size: 9 } } }));
  expect(sent[1].parts).toEqual([{ data: { size: 9 } }]);
});

test("steps with one contextId are one conversation", async () => {
  const peer = new OfflineA2AStub(new FunctionAgent("peer", (_task, run) => `${run.history.length}`));
  const agent = new A2AAgentAdapter(peer, { contextId: ({ chat }) => chat });
  const outputs = [];
  for (const chat of "aba") outputs.push((await agent.step("hi", { context: { chat } })).output);
  expect(outputs).toEqual(["0", "0", "2"]);
});

test("any peer that names its task early is told to cancel it", async () => {
  const cancelled = gate();
  const controller = new AbortController();
  const agent = new A2AAgentAdapter({
    send: never,
    cancel: async (id) => cancelled.open(id),
    async *stream() {
      yield { type: "task", task: task("working") };
      controller.abort();
      await never();
    },
  });
  expect((await failureOf(agent.step("go", { signal: controller.signal }))).code).toBe("cancelled");
  expect(await cancelled).toBe("t");
});
