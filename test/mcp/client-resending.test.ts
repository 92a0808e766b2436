import { describe, expect, test, vi } from "vitest";
import { callTool, InMemoryRunStore } from "../../src/index.js";
import { mcpClients } from "../../src/protocol/mcp/transport/client/index.js";
import { failureOf, gate } from "../../src/runs.fixture.js";
import { closing, connected, WAYS } from "./client.fixture.js";

describe.each(["v1", "v2"] as const)("on %s", (sdk) => {
  /** A 2025 server whose sessions are numbered from 1, and whose calls `onCall` may refuse. */
  function served(onCall: (session: string) => Promise<Response | undefined> | Response | undefined) {
    let sessions = 0;
    const fetch = async (_url, init) => {
      if (init.method !== "POST") return new Response(null, { status: 405 });
      const { id, method } = JSON.parse(init.body);
      if (id === undefined) return new Response(null, { status: 202 });
      const session = new Headers(init.headers).get("mcp-session-id") ?? String(++sessions);
      const reply = (result) =>
        Response.json({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": session } });
      const serverInfo = { name: "s", version: "1" };
      if (method === "initialize")
        return reply({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo });
      if (method === "tools/list") return reply({ tools: [{ name: "book", inputSchema: { type: "object" } }] });
      if (method === "ping") return new Response(null, { status: 404 });
      return (await onCall(session)) ?? reply({ content: [{ type: "text", text: "booked" }] });
    };
    return closing(mcpClients.make("http", { url: "http://127.0.0.1/mcp", sdk, revision: "2025", fetch }));
  }

  test.each([
    ["Card charged, but the yoga session is full", 1],
    ["Card charged. Upstream said: Invalid session ID", 1],
    ["Bad Request: No valid session ID provided", 2],
  ])("after HTTP 400 with %j a call has been sent %i times", async (message, times) => {
    const json = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } });
    for (const body of [message, json]) {
      const onCall = vi.fn(() => new Response(body, { status: 400 }));
      await failureOf(served(onCall).callTool("book", {}));
      expect(onCall).toHaveBeenCalledTimes(times);
    }
  });

  test("each call in flight on an ended session gets its own answer", async () => {
    const [allSent, renewed] = [gate(), gate()];
    const sessions: string[] = [];
    const client = served(async (session) => {
      const nth = sessions.push(session);
      if (session === "2") return void renewed.open();
      if (nth === 3) allSent.open();
      await (nth === 1 ? allSent : renewed);
      return nth === 3 ? undefined : new Response(null, { status: 404 });
    });
    await client.listTools();
    const results = await Promise.all([1, 2, 3].map(() => client.callTool("book", {})));
    expect(results).toEqual(Array(3).fill({ result: "booked" }));
    expect(sessions).toEqual(["1", "1", "1", "2", "2"]);
  });
});

describe.each(WAYS)("$kind on $sdk, revision $revision", (way) => {
  test("a call cut short by a cancellation or a failing store resumes as one in_doubt item, unsent", async () => {
    const { tool, log } = await connected(way);
    const store = new InMemoryRunStore();
    const hangs = await tool("hangs");
    const stop = new AbortController();
    const onEvent = (event) => event.type === "tool.progress" && stop.abort();
    await failureOf(callTool(hangs, {}, { store, runId: "cancelled", signal: stop.signal, onEvent }));
    const resumed = await callTool(hangs, {}, { store, runId: "cancelled" });
    expect(resumed.pending).toMatchObject([{ kind: "in_doubt", tool: "hangs" }]);
    const decisions = { [resumed.pending[0].id]: { result: "done" } };
    expect((await callTool(hangs, {}, { store, runId: "cancelled", decisions })).output).toBe("done");
    expect(log().filter((line) => line === "hangs")).toHaveLength(1);

    const charge = await tool("charge");
    const charges = () => log().filter((line) => line === "charge");
    const append = store.append.bind(store);
    const failing = vi
      .spyOn(store, "append")
      .mockImplementation((...args) => (charges().length > 0 ? Promise.reject(new Error("Full.")) : append(...args)));
    expect((await failureOf(callTool(charge, {}, { store, runId: "crashed" }))).code).toBe("store_failed");
    failing.mockRestore();
    const { pending } = await callTool(charge, {}, { store, runId: "crashed" });
    expect(pending).toMatchObject([{ kind: "in_doubt", tool: "charge" }]);
    expect(charges()).toHaveLength(1);
  });
});
