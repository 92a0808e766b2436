import { expect, test } from "vitest";
import { A2AAgentAdapter, FunctionAgent, LlmAgent, OfflineA2AStub, ScriptedProvider } from "../../index.js";
import { caller, failureOf, gate, never, resuming, tokens, tool } from "../../runs.fixture.js";
import { a2aAgents } from "./transport/index.js";

const peerOf = (work) => new OfflineA2AStub(new FunctionAgent("peer", work, { description: "A peer." }));
const remote = (agent) => new A2AAgentAdapter(new OfflineA2AStub(agent));

test("any agent is a peer with a card and tasks", async () => {
  const peer = peerOf((task) => `${task}!`);
  expect(await peer.card()).toMatchObject({ name: "peer", description: "A peer." });
  expect(await peer.send("hi")).toMatchObject({
    status: { state: "completed" },
    artifacts: [{ parts: [{ text: "hi!" }] }],
  });
  expect((await new A2AAgentAdapter(a2aAgents.make("offline")).step("hi")).output).toBe("hi");
});

test("the adapter is an agent: values, images and usage cross, but the caller's context does not", async () => {
  const task = [
    { type: "text", text: "see" },
    { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } },
  ];
  const result = await new A2AAgentAdapter(peerOf((_task, run) => [run.input, run.context ?? "none"])).step(task, {
    context: 1,
  });
  expect(result).toMatchObject({ agent: "peer", value: [task, "none"] });
  const llm = new LlmAgent("llm", new ScriptedProvider([{ content: "hi", usage: tokens(4) }]));
  expect((await remote(llm).step("go")).usage).toEqual(tokens(4));
});

test("a failed task is a result for the peer, and a failure for the adapter", async () => {
  const peer = peerOf(() => Promise.reject(new Error("boom")));
  expect((await peer.send("hi")).status.state).toBe("failed");
  expect(await failureOf(new A2AAgentAdapter(peer).step("hi"))).toMatchObject({
    code: "agent_failed",
    message: expect.stringContaining("boom"),
  });
});

test("a context keeps its own history, and a repeated message id runs once", async () => {
  const peer = peerOf((_task, run) => `${run.history.length}`);
  const say = async (fields) => (await peer.send({ parts: [{ text: "x" }], ...fields })).artifacts[0].parts[0].text;
  const replies = [];
  for (const [contextId, messageId] of ["a1", "a1", "b2", "a3"]) replies.push(await say({ contextId, messageId }));
  expect(replies).toEqual(["0", "0", "0", "2"]);
});

test("cancelling the caller cancels the peer's work", async () => {
  const started = gate();
  const controller = new AbortController();
  const peer = peerOf((_task, run) => started.open(run.signal) ?? never());
  const step = failureOf(new A2AAgentAdapter(peer).step("go", { signal: controller.signal }));
  const signal = await started;
  controller.abort();
  expect([(await step).code, signal.aborted]).toEqual(["cancelled", true]);
});

test("a peer's approval surfaces at the caller, and the tool runs once", async () => {
  const refund = tool("refund", undefined, { needsApproval: true });
  const agent = remote(caller("desk", [refund]));
  const paused = await agent.step("go");
  expect(paused.pending).toMatchObject([{ kind: "approval", tool: "refund", input: {} }]);
  expect([(await agent.step("go", resuming(paused))).output, refund.runs]).toEqual(["refund done", 1]);
});

test("a caller that knows only text can answer, and an unclear answer approves nothing", async () => {
  const peer = new OfflineA2AStub(caller("desk", [tool("refund", undefined, { needsApproval: true })]));
  const { id: taskId, status } = await peer.send("go");
  expect(status.state).toBe("input-required");
  await expect(peer.send({ taskId, parts: [{ text: "maybe" }] })).rejects.toThrow('"yes" or "no"');
  expect((await peer.send({ taskId, parts: [{ text: "Yes" }] })).status.state).toBe("completed");
  await expect(peer.cancel(taskId)).rejects.toThrow("is completed");
});

test("a peer that asks in plain text is answered in plain text, on the same task", async () => {
  const sent = [];
  const asking = {
    id: "t",
    contextId: "c",
    status: { state: "input-required", message: { parts: [{ text: "Which?" }] } },
  };
  const done = { ...asking, status: { state: "completed", message: { parts: [{ text: "Done." }] } } };
  const agent = new A2AAgentAdapter(
    { send: async (message) => (sent.push(message) === 1 ? asking : done) },
    { name: "shop" },
  );
  const paused = await agent.step("buy");
  expect(paused.pending).toMatchObject([{ kind: "question", input: "Which?" }]);
  expect((await agent.step("buy", resuming(paused, { [paused.pending[0].id]: { answer: "red" } }))).output).toBe(
    "Done.",
  );
  expect(sent.slice(1)).toMatchObject([{ taskId: "t", parts: [{ text: "red" }] }]);
});
