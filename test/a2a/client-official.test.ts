import { describe, expect, onTestFinished, test } from "vitest";
import { A2A_INVARIANTS, runConformance } from "../../src/conformance/index.js";
import { A2AAgentAdapter, stream } from "../../src/index.js";
import { a2aAgents } from "../../src/protocol/a2a/transport/client/index.js";
import { collect, failureOf, resuming } from "../../src/runs.fixture.js";
import { officialPeer } from "./client-peers.js";

const samples = [
  "greet",
  "bare",
  { message: "fail", outcome: "fails" },
  { message: "ask", outcome: "asks", answer: "red" },
];
const deltasIn = (events) => events.filter(({ type }) => type === "text.delta").map(({ text }) => text);

describe.each([
  ["1.0", true],
  ["1.0", false],
  ["0.3", true],
  ["0.3", false],
] as const)("an official %s server, streaming: %s", (version, streaming) => {
  async function start(options = {}) {
    const server = await officialPeer(version, streaming);
    onTestFinished(server.close);
    const peer = a2aAgents.make(server.url, options);
    return { server, peer, agent: new A2AAgentAdapter(peer) };
  }

  test("keeps the invariants, but for the repeated message that the SDK runs twice", async () => {
    const { server } = await start();
    const http = { make: () => a2aAgents.make("http", { url: server.url }), samples, lacks: ["deduplication"] };
    const { results } = await runConformance(A2A_INVARIANTS, { http });
    expect(results.filter(({ status }) => status !== "passed")).toMatchObject([
      { invariant: "runs-message-once", status: "skipped" },
    ]);
  });

  test("chunks join with no separator, and reach listeners", async () => {
    const running = stream((await start()).agent, "greet");
    const deltas = deltasIn(await collect(running));
    expect(streaming ? deltas : [deltas.join("")]).toEqual(streaming ? ["Hel", "lo", " there."] : ["Hello there."]);
    expect((await running.result).messages.slice(1)).toEqual([{ role: "assistant", content: "Hello there." }]);
  });

  test("an answer that the peer replaces is retracted", async () => {
    const events = await collect(stream((await start()).agent, "revise"));
    const kept = events.slice(events.findLastIndex(({ type }) => type === "model.retry") + 1);
    expect(deltasIn(kept).join("")).toBe("Goodbye.");
  });

  test("a bare message is the answer", async () => {
    expect((await (await start()).agent.step("bare")).output).toBe("Just this.");
  });

  test("text, files and data cross both ways", async () => {
    const parts = [
      { data: { order: 7 } },
      { data: [1, 2] },
      { raw: "AAEC", mediaType: "application/pdf", filename: "bill.pdf" },
      { url: "https://files.invalid/a.png", mediaType: "image/png", metadata: { page: 1 } },
    ];
    const result = await new A2AAgentAdapter((await start()).peer, { parts }).step("echo");
    expect(result.value).toEqual([{ text: "echo" }, ...parts]);
    expect(result.output).toBe('echo\n{"order":7}\n[1,2]\n[file: bill.pdf]\n[file: https://files.invalid/a.png]');
  });

  test("a question pauses, and another client goes on with the same task", async () => {
    const { server, agent } = await start();
    const paused = await agent.step("ask");
    expect(paused.pending).toMatchObject([{ kind: "question", input: "Which colour?" }]);
    const other = new A2AAgentAdapter(a2aAgents.make(`http:${server.url}`));
    const result = await other.step("ask", resuming(paused, { [paused.pending[0].id]: { answer: "red" } }));
    expect([result.output, server.texts]).toEqual(["A red one.", ["ask", "red"]]);
  });

  test("cancelling the run cancels the task once, and keeps the text so far", async () => {
    const { server, agent } = await start();
    const controller = new AbortController();
    const onEvent = ({ type }) => type === "text.delta" && controller.abort();
    const error = await failureOf(agent.step("hold", { signal: controller.signal, onEvent }));
    expect([error.code, error.result.output]).toEqual(["cancelled", "Hel"]);
    expect(await server.cancelled).toBe(await server.holding);
    expect(server.methods.filter((method) => /cancel/i.test(method))).toHaveLength(1);
  });

  test("leaving a stream cancels its task", async () => {
    const { server, peer } = await start();
    for await (const { type } of peer.stream("hold")) if (type === "text") break;
    expect(await server.cancelled).toBe(await server.holding);
  });

  test("a dropped connection is followed up, and nothing is sent or shown twice", async () => {
    const { server, agent } = await start();
    const deltas = [];
    for await (const event of stream(agent, "hold")) {
      if (event.type !== "text.delta" || deltas.push(event.text) > 1) continue;
      server.drop();
      const rejoined = () => server.methods.some((method) => (streaming ? /subscribe/i : /get/i).test(method));
      await expect.poll(rejoined, { timeout: 20_000 }).toBe(true);
      server.release.open();
    }
    expect([deltas.join(""), server.texts]).toEqual(["Hello there.", ["hold"]]);
  });

  test("failures have our codes", async () => {
    const { peer, agent } = await start();
    expect(await failureOf(agent.step("fail"))).toMatchObject({ code: "agent_failed", context: { state: "failed" } });
    expect((await failureOf(agent.step("login"))).code).toBe("auth");
    expect((await failureOf(peer.cancel("none"))).code).toBe("not_found");
    expect((await failureOf(peer.send({ taskId: "none", parts: [{ text: "red" }] }))).code).toBe("not_found");
    expect((await failureOf(peer.cancel((await peer.send("greet")).id))).code).toBe("invalid_request");
  });
});
