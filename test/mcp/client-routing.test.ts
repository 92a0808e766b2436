import { describe, expect, onTestFinished, test, vi } from "vitest";
import { callTool, FunctionCallingAgent, ScriptedProvider } from "../../src/index.js";
import { AskRouter } from "../../src/protocol/mcp/transport/client/ask-router.js";
import { mcpTools } from "../../src/protocol/mcp/transport/client/index.js";
import { OpenCall } from "../../src/protocol/mcp/transport/client/open-call.js";
import { failureOf } from "../../src/runs.fixture.js";
import { odd } from "./client.fixture.js";

const REMEDY = "Give each run its own MCP client";

describe.each(["v1", "v2"] as const)("over 2025 stdio on %s", (sdk) => {
  async function setUp() {
    const client = odd({ sdk });
    const tools = Object.fromEntries((await mcpTools(client)).map((tool) => [tool.name, tool]));
    return { client, tools, roundTrip: () => client.callTool("echo", { text: "hi" }) };
  }

  const [ann, bob] = ["ann", "bob"].map((id) => ({ id, scopes: [] }));

  test("a form is refused while another run's call is at work, and for other principals after it is cancelled", async () => {
    const { tools, roundTrip } = await setUp();
    const stop = new AbortController();
    const silent = failureOf(callTool(tools.silent, {}, { signal: stop.signal, principal: ann }));
    await roundTrip();
    expect((await callTool(tools.ask, {}, { principal: ann })).output).toContain(REMEDY);
    stop.abort();
    await silent;
    expect((await callTool(tools.ask, {}, { principal: bob })).output).toContain(REMEDY);
    expect((await callTool(tools.ask, {}, { principal: ann })).pending).toHaveLength(1);
  });

  test("a paused call keeps forms from other principals until it is answered, but not from its own", async () => {
    const { tools } = await setUp();
    const ask = (principal, options = {}) => callTool(tools.ask, {}, { principal, ...options });
    const paused = [await ask(ann), await ask(ann)];
    expect((await ask(bob)).output).toContain(REMEDY);
    for (const { state, pending } of paused)
      await ask(ann, { resume: state, decisions: { [pending[0].id]: { answer: "Ann" } } });
    expect((await ask(bob)).pending).toHaveLength(1);
  });

  test("parallel calls of one run all get a form", async () => {
    const { tools } = await setUp();
    const toolCalls = ["ask", "echo", "ask"].map((name) => ({ name, arguments: { text: "hi" } }));
    const agent = new FunctionCallingAgent("a", new ScriptedProvider(() => ({ toolCalls })), [tools.ask, tools.echo]);
    expect((await agent.step("go")).pending).toMatchObject([{ kind: "question" }, { kind: "question" }]);
  });
});

describe("the router", () => {
  function setUp(...owners: string[]) {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const router = new AskRouter(100, () => {});
    const timedOut: OpenCall[] = [];
    const calls = owners.map((owner) => {
      const call = new OpenCall({ run: owner }, () => new Promise(() => {}));
      call.deadline.start(100, () => timedOut.push(call));
      router.add(call);
      return call;
    });
    const ask = () => router.route({ method: "elicitation/create" }, new AbortController().signal);
    return { router, calls, timedOut, ask };
  }

  test("holds a call's deadline while its form waits for a sibling", () => {
    const { router, calls, timedOut, ask } = setUp("run", "run");
    void ask();
    for (let step = 0; step < 5; step++) {
      vi.advanceTimersByTime(60);
      router.progressed(calls[0]);
    }
    router.remove(calls[0], true);
    expect([timedOut, calls[1].isAsking]).toEqual([[], true]);
  });

  test("does not wait for ever for a sibling that hangs", () => {
    const { calls, timedOut, ask } = setUp("run", "run");
    void ask();
    vi.advanceTimersByTime(250);
    expect([timedOut, calls[0].isAsking]).toEqual([[calls[1]], true]);
  });

  test("gives nobody a form that came on the stream of an ended call", async () => {
    const { router, calls, ask } = setUp("alice", "bob");
    router.remove(calls[0], true);
    await expect(router.within(calls[0], ask)).rejects.toThrow("has ended");
  });
});
