import { expect, onTestFinished, test } from "vitest";
import { A2A_INVARIANTS, runConformance } from "../../src/conformance/index.js";
import {
  A2AAgentAdapter,
  FunctionAgent,
  InMemoryRunStore,
  LlmAgent,
  ScriptedProvider,
  stream,
} from "../../src/index.js";
import { a2aAgents, serveA2A } from "../../src/protocol/a2a/transport/index.js";
import { chunk, failureOf, gate, never, resuming, streaming, tokens } from "../../src/runs.fixture.js";
import { answerOf, mounted } from "./server-calls.fixture.js";

async function serve(agent, options = {}) {
  const server = await serveA2A(agent, { onError: () => {}, ...options });
  onTestFinished(server.close);
  return server.url;
}
const remote = async (agent) => new A2AAgentAdapter(a2aAgents.make(await serve(agent)));

const desk = new FunctionAgent("desk", async (task, run) => {
  if (task === "fail") throw new Error("It failed.");
  if (task === "twice") return [await run.ask("one", "First?"), await run.ask("two", "Second?")];
  return task === "ask" ? run.ask("who", "Who is there?") : `${run.history.length} before.`;
});

test("our client and our server keep every invariant", async () => {
  const url = await serve(desk);
  const samples = ["greet", { message: "fail", outcome: "fails" }, { message: "ask", outcome: "asks", answer: "Ada" }];
  const { results } = await runConformance(A2A_INVARIANTS, { http: { make: () => a2aAgents.make(url), samples } });
  expect(results.map(({ status, message }) => message ?? status)).toEqual(A2A_INVARIANTS.map(() => "passed"));
});

test("a task can pause twice, and its value crosses", async () => {
  const agent = await remote(desk);
  let result = await agent.step("twice");
  for (const answer of [1, 2])
    result = await agent.step("twice", resuming(result, { [result.pending[0].id]: { answer } }));
  expect(result.value).toEqual([{ answer: 1 }, { answer: 2 }]);
});

test("a token is needed and accepted, and a contextId keeps the conversation", async () => {
  const url = await serve(desk, { token: "dummy-token-of-some-length" });
  expect((await failureOf(a2aAgents.make(url).send("hi"))).code).toBe("auth");
  const peer = a2aAgents.make(url, { headers: { authorization: "Bearer dummy-token-of-some-length" } });
  const agent = new A2AAgentAdapter(peer, { contextId: "chat" });
  expect([(await agent.step("hi")).output, (await agent.step("hi")).output]).toEqual(["0 before.", "2 before."]);
});

test("usage crosses", async () => {
  const agent = await remote(new LlmAgent("llm", new ScriptedProvider([{ content: "Hello.", usage: tokens(4, 2) }])));
  expect(await agent.step("hi")).toMatchObject({ output: "Hello.", usage: tokens(4, 2) });
});

test("text arrives while the remote model writes, and cancelling stops that model", async () => {
  const stopped = gate();
  const provider = streaming(async function* (_messages, { signal }) {
    signal.addEventListener("abort", () => stopped.open("stopped"));
    yield chunk({ content: "Once upon" });
    await never();
  });
  const running = stream(await remote(new LlmAgent("teller", provider)), "A story.");
  for await (const { type } of running) if (type === "text.delta") break;
  expect(await failureOf(running.result)).toMatchObject({ code: "cancelled", result: { output: "Once upon" } });
  expect(await stopped).toBe("stopped");
});

test("a message that the server refused did not reach it", async () => {
  const sent = a2aAgents.make(await serve(desk)).send({ parts: [{ raw: "aGk=", mediaType: "application/pdf" }] });
  expect((await failureOf(sent)).context).toEqual({ rpcCode: -32005, reached: false });
});

test("a retry starts afresh the task that a closing server cancelled", async () => {
  const [started, stopped, store] = [gate(), gate(), new InMemoryRunStore()];
  let runs = 0;
  const agent = await remote(
    new FunctionAgent("back", (_task, { signal }) => {
      signal.addEventListener("abort", () => stopped.open());
      return ++runs === 1 ? (started.open() ?? never()) : "done";
    }),
  );
  const first = mounted(agent, { store });
  const { id } = await first.begin("x", { messageId: "m" });
  await started;
  await Promise.all([first.close(), stopped]);
  const { say } = mounted(agent, { store });
  await say("x", { messageId: "m" });
  expect([answerOf(await say("yes", { taskId: id })), runs]).toEqual(["done", 2]);
});
