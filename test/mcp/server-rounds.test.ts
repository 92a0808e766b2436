import { expect, onTestFinished, test, vi } from "vitest";
import { FunctionAgent, InMemoryRunStore } from "../../src/index.js";
import { gate, never, tool } from "../../src/runs.fixture.js";
import { accept, authenticate, post, refunds, serve, textOf } from "./server-clients.fixture.js";

const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
};

/** One round of a call on the 2026 revision: its result, or its error. */
async function round(server, { user = "ann", signal, ...given } = {}) {
  const params = { name: "refund", arguments: { order: "A7", note: "n" }, _meta, ...given };
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": params.name,
    "x-user": user,
  };
  const response = await post(server, { jsonrpc: "2.0", id: 1, method: "tools/call", params }, headers, { signal });
  const { result, error } = await response.json();
  return result ?? error;
}

const answering = ({ requestState, inputRequests }, approved = true) => ({
  requestState,
  inputResponses: Object.fromEntries(Object.keys(inputRequests).map((key) => [key, accept({ approved })])),
});

test("a replayed approval gives the recorded result, and cannot be changed", async () => {
  const { refund, ran } = refunds();
  const server = serve({ tools: [refund] });
  const paused = await round(server);
  const reordered = { ...answering(paused), arguments: { note: "n", order: "A7" } };
  expect(textOf(await round(server, reordered))).toBe("Refunded A7.");
  expect(textOf(await round(server, answering(paused)))).toBe("Refunded A7.");
  expect((await round(server, answering(paused, false))).message).toContain("already answered");
  expect(ran).toEqual(["A7"]);
});

test("a replay while the tool runs, or after it was cancelled, does not run it again", async () => {
  const started = gate();
  const { refund, ran } = refunds(() => started.open() ?? never());
  const store = new InMemoryRunStore();
  const server = serve({ tools: [refund], store });
  const approval = answering(await round(server));
  const stop = new AbortController();
  void round(server, { ...approval, signal: stop.signal }).catch(() => {});
  await started;
  expect((await round(server, approval)).message).toContain("already running");
  stop.abort();
  await expect.poll(async () => (await store.list())[0].busy).toBe(false);
  expect([textOf(await round(server, approval)), ran]).toEqual([expect.stringContaining("outcome is unknown"), ["A7"]]);
});

test("a state fits only its caller and its call, and tells nothing of the run", async () => {
  const { refund, ran } = refunds();
  const server = serve({ tools: [refund, tool("other")], authenticate });
  const approval = answering(await round(server));
  const { requestState } = approval;
  expect(requestState).not.toMatch(/A7|"ann"/);
  for (const change of [
    { user: "bob" },
    { name: "other" },
    { arguments: { order: "B8", note: "n" } },
    { requestState: requestState.replace(/"expiresAt":/, "$&9") },
    { requestState: "" },
  ]) {
    expect((await round(server, { ...approval, ...change })).code).toBe(-32602);
  }
  expect((await round(server, { ...approval, requestState: undefined })).resultType).toBe("input_required");
  expect((await round(server, { requestState })).resultType).toBe("input_required");
  expect(ran).toEqual([]);
});

test("another server with the same store and secret goes on with a call", async () => {
  const options = { tools: [refunds().refund], store: new InMemoryRunStore(), stateSecret: "dummy".repeat(8) };
  const approval = answering(await round(serve(options)));
  expect((await round(serve({ ...options, stateSecret: undefined }), approval)).code).toBe(-32602);
  expect(textOf(await round(serve(options), approval))).toBe("Refunded A7.");
});

test("a paused call expires, and one that never paused is not kept", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const store = new InMemoryRunStore();
  const server = serve({ tools: [refunds().refund, tool("plain")], store });
  await round(server, { name: "plain", arguments: { input: "" } });
  const approval = answering(await round(server));
  expect(await store.list()).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect([await store.list(), (await round(server, approval)).message]).toEqual([
    [],
    expect.stringContaining("expired"),
  ]);
});

test("past maxPausedCalls, the caller who holds the most loses its oldest", async () => {
  const server = serve({ tools: [refunds().refund], authenticate, maxPausedCalls: 3 });
  const held = [];
  for (const user of ["bob", "ann", "ann", "ann"]) held.push({ user, ...answering(await round(server, { user })) });
  const endings = await Promise.all(held.map((approval) => round(server, approval)));
  expect(endings.map(({ code }) => code)).toEqual([undefined, -32602, undefined, undefined]);
});

test("guards hold for a handler, which gets the gate's principal and the request's context", async () => {
  const guard = ({ run }) => (run.principal.id === "ann" ? "allow" : { deny: "Not you." });
  const context = ({ request }) => `from ${request.headers.get("x-user")}`;
  const server = serve({ authenticate, context, hooks: [{ name: "onlyAnn", guard }] });
  server.registerTool({ name: "refund" }, (_args, given) => `${given.principal.id} ${given.context}`);
  expect(textOf(await round(server))).toBe("ann from ann");
  expect(textOf(await round(server, { user: "bob" }))).toContain("Not you.");
});

test("a hook's rewrite of a handler's output is what is sent", async () => {
  const redact = { name: "redact", tool: async (call, next) => ({ ...(await next(call)), output: "[removed]" }) };
  const server = serve({ hooks: [redact] });
  server.registerTool({ name: "refund" }, () => "card 4242");
  expect((await round(server)).content).toEqual([{ type: "text", text: "[removed]" }]);
});

test("a budget, a context that fails and a result outside its schema give error results", async () => {
  const spent = serve({ tools: [tool("refund")], budget: { maxToolCalls: 0 } });
  expect(textOf(await round(spent, { arguments: { input: "" } }))).toContain("budget_exceeded");
  const failing = serve({ tools: [tool("refund")], context: () => Promise.reject(new Error("SECRET")) });
  expect(textOf(await round(failing))).toBe("Error: It failed (tool_failed). The details stay on the server.");
  const server = serve();
  server.registerTool({ name: "refund", outputSchema: { type: "object", required: ["id"] } }, () => ({}));
  expect(textOf(await round(server))).toContain("invalid_result");
});

test("an answer outside the requested schema never reaches the handler", async () => {
  const server = serve();
  const requestedSchema = { type: "object", properties: { approved: { type: "string" } } };
  server.registerTool({ name: "refund" }, (_args, { elicit }) => elicit("why", { message: "Why?", requestedSchema }));
  expect(textOf(await round(server, answering(await round(server))))).toContain("does not fit");
});

test("an agent that asks again whenever it is refused is stopped", async () => {
  const nagging = new FunctionAgent("refund", async (_task, run) => {
    for (let count = 0; ; count++) await run.ask(`again${count}`, "Please?");
  });
  const mute = { ..._meta, "io.modelcontextprotocol/clientCapabilities": {} };
  const result = await round(serve({ agents: [nagging] }), { arguments: { input: "go" }, _meta: mute });
  expect(textOf(result)).toContain("paused over 100 times");
});
