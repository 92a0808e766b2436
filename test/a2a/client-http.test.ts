import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { A2AAgentAdapter, InMemoryRunStore } from "../../src/index.js";
import { a2aAgents } from "../../src/protocol/a2a/transport/client/index.js";
import { failureOf, gate } from "../../src/runs.fixture.js";
import { CARD, listen } from "./client-peers.js";

const TOKEN = "dummy-token-1234";
const headers = { authorization: `Bearer ${TOKEN}` };
const WELL_KNOWN = "/.well-known/agent-card.json";

const task = (state, more = {}) => ({ id: "t", contextId: "c", status: { state: `TASK_STATE_${state}` }, ...more });
const DONE = task("COMPLETED", { artifacts: [{ artifactId: "a", parts: [{ text: "Done." }] }] });

/** A peer written by hand. What `reply` returns is the result, unless it has answered by itself. */
async function raw(reply = (_call, _response): unknown => ({ task: DONE }), options = {}) {
  const { cardPath = WELL_KNOWN, streaming = false, offer = {} } = options;
  const requests = [];
  const server = await listen(async (request, response) => {
    const call = request.method === "POST" ? await json(request) : undefined;
    requests.push({ url: request.url, headers: request.headers, ...call });
    if (call) {
      const result = await reply(call, response);
      if (!response.headersSent && !response.destroyed)
        response.end(JSON.stringify({ jsonrpc: "2.0", id: call.id, result }));
    } else if (request.url.split("?")[0] === cardPath) {
      const endpoint = { url: `${server.url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0", ...offer };
      response.end(JSON.stringify({ ...CARD, capabilities: { streaming }, supportedInterfaces: [endpoint] }));
    } else response.writeHead(404).end();
  });
  onTestFinished(server.close);
  return { ...server, requests, methods: () => requests.flatMap(({ method }) => method ?? []) };
}

const event = (response, { id }, result, then?) =>
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`, then);

test.each([
  ["", WELL_KNOWN],
  ["/agents/x", `/agents/x${WELL_KNOWN}`],
  ["/agents/x/?key=1", `/agents/x${WELL_KNOWN}`],
  ["", "/.well-known/agent.json"],
  ["/cards/x.json", "/cards/x.json"],
  ["/cards/x", "/cards/x"],
  ["/rpc", WELL_KNOWN],
])("the url %j finds the card at %s", async (path, cardPath) => {
  const { url } = await raw(undefined, { cardPath });
  expect(await a2aAgents.make(url + path).card()).toEqual({
    ...CARD,
    capabilities: { streaming: false, pushNotifications: false },
  });
});

test("a mistyped path does not reach the host's own agent", async () => {
  const { url, methods } = await raw();
  const { code, context } = await failureOf(a2aAgents.make(`${url}/typo`).send("hi"));
  expect([code, context.reached, methods()]).toEqual(["not_found", false, []]);
});

test("a card with no JSON-RPC endpoint can be read, but not sent to", async () => {
  const peer = a2aAgents.make((await raw(undefined, { offer: { protocolBinding: "GRPC" } })).url);
  expect((await peer.card()).name).toBe("shop");
  await expect(peer.send("hi")).rejects.toThrow("no JSON-RPC endpoint");
});

test("each request has fresh headers, and a message has the version and the card's tenant", async () => {
  const { url, requests } = await raw(undefined, { offer: { tenant: "acme" } });
  let count = 0;
  await a2aAgents.make(url, { headers: async () => ({ "x-key": `key-${++count}` }) }).send("hi");
  expect(requests).toMatchObject([
    { headers: { "x-key": "key-1" } },
    { headers: { "x-key": "key-2", "a2a-version": "1.0" }, params: { tenant: "acme", message: { role: "ROLE_USER" } } },
  ]);
});

test("another origin that a card names gets the headers only if it is trusted", async () => {
  const other = await raw((_call, response) => response.writeHead(401).end());
  const { url } = await raw(undefined, { offer: { url: other.url } });
  await expect(a2aAgents.make(url, { headers }).send("hi")).rejects.toThrow("trustedOrigins");
  await failureOf(a2aAgents.make(url, { headers, trustedOrigins: [other.url] }).send("hi"));
  expect(other.requests.map((request) => request.headers.authorization)).toEqual([undefined, headers.authorization]);
});

test("a redirect is not followed", async () => {
  const other = await raw();
  const { url } = await raw((_call, response) => response.writeHead(307, { location: other.url }).end());
  const error = await failureOf(a2aAgents.make(url, { headers }).send("hi"));
  expect([error.code, other.requests]).toEqual(["bad_response", []]);
});

const rpcError = (code) => JSON.stringify({ jsonrpc: "2.0", id: 1, error: { code, message: `Bad ${TOKEN}` } });

test.each([
  [401, TOKEN, "auth", false],
  [403, rpcError(-32600), "auth", false],
  [404, TOKEN, "not_found", false],
  [413, "<html>", "invalid_request", false],
  [429, TOKEN, "rate_limited", true],
  [503, TOKEN, "unavailable", true],
  [504, TOKEN, "unavailable", false],
  [400, rpcError(-32602), "invalid_request", false],
  [200, rpcError(-32603), "agent_failed", false],
  [200, `${TOKEN} is no JSON`, "bad_response", false],
  [200, JSON.stringify({ jsonrpc: "2.0", id: 1, result: { task: { id: "t" } } }), "bad_response", false],
  [204, "", "bad_response", false],
])("HTTP %i with %s is %s, with no secret, and is sent once", async (status, body, code, retryable) => {
  const { url, methods } = await raw((_call, response) => response.writeHead(status).end(body));
  const error = await failureOf(a2aAgents.make(`${url}?key=dummy-query-key`, { headers }).send("hi"));
  expect([error.code, error.retryable, methods()]).toEqual([code, retryable, ["SendMessage"]]);
  expect(inspect(error, { depth: 9 })).not.toContain("dummy-");
});

test("a failed task's reason does not repeat the credentials", async () => {
  const status = { state: "TASK_STATE_FAILED", message: { messageId: "m", parts: [{ text: `Bad ${TOKEN}` }] } };
  const { url } = await raw(() => ({ task: { ...DONE, status } }));
  await expect(new A2AAgentAdapter(a2aAgents.make(url, { headers })).step("hi")).rejects.toThrow("Bad [redacted]");
});

test("a peer that is down is unavailable, and worth trying again", async () => {
  const { url, close } = await listen(() => {});
  await close();
  expect(await failureOf(a2aAgents.make(url).send("hi"))).toMatchObject({ code: "unavailable", retryable: true });
});

test.each([
  ["turned away is sent again", (response) => response.writeHead(503).end(), "completed", 2],
  ["that may have arrived is in doubt", (response) => response.destroy(), "paused", 1],
])("when the run is tried again, a message %s", async (_name, fail, status, sends) => {
  const server = await raw((_call, response) => (server.methods().length === 1 ? fail(response) : { task: DONE }));
  const agent = new A2AAgentAdapter(a2aAgents.make(server.url));
  const options = { store: new InMemoryRunStore(), runId: "r" };
  expect((await failureOf(agent.step("hi", options))).code).toBe("unavailable");
  expect([(await agent.step("hi", options)).status, server.methods().length]).toEqual([status, sends]);
});

test("a stream that ends early is followed by polling, through an outage and a refused subscription", async () => {
  const polls = [undefined, task("WORKING"), task("WORKING"), DONE];
  const { url, methods } = await raw(
    (call, response) => {
      if (call.method === "GetTask") return polls.shift() ?? response.writeHead(503).end();
      if (call.method === "SubscribeToTask") return response.writeHead(200).end(rpcError(-32004));
      event(response, call, { task: task("WORKING") }, () => response.end());
    },
    { streaming: true },
  );
  expect((await a2aAgents.make(url).send("hi")).status.state).toBe("completed");
  expect(methods()).toEqual(["SendStreamingMessage", "GetTask", "GetTask", "SubscribeToTask", "GetTask", "GetTask"]);
});

test("an event too large for the SDK's stream reader is fetched by polling", async () => {
  const artifact = { artifactId: "a", parts: [{ raw: "A".repeat(5 * 2 ** 20) }] };
  const { url } = await raw(
    (call, response) => {
      if (call.method === "GetTask") return task("COMPLETED", { artifacts: [artifact] });
      event(response, call, { task: task("WORKING") });
      const result = { artifactUpdate: { taskId: "t", artifact } };
      response.end(`data: ${JSON.stringify({ jsonrpc: "2.0", id: call.id, result })}\n\n`);
    },
    { streaming: true },
  );
  expect((await a2aAgents.make(url).send("hi")).artifacts[0].parts[0].raw.length).toBe(5 * 2 ** 20);
});

test("the pause that was just answered is not taken for a new one after a drop", async () => {
  const polls = [task("INPUT_REQUIRED"), DONE];
  const { url } = await raw(
    (call, response) =>
      call.method === "GetTask"
        ? polls.shift()
        : event(response, call, { task: task("INPUT_REQUIRED") }, () => response.destroy()),
    { streaming: true },
  );
  expect((await a2aAgents.make(url).send({ taskId: "t", parts: [{ text: "red" }] })).status.state).toBe("completed");
});

test("a call aborted before its task has an id still cancels the task", async () => {
  const [arrived, named, cancelled] = [gate(), gate(), gate()];
  const { url } = await raw(async ({ method, params }) => {
    if (method === "CancelTask") return cancelled.open(params.id) ?? task("CANCELED");
    arrived.open();
    await named;
    return { task: task("WORKING") };
  });
  const controller = new AbortController();
  const failure = failureOf(a2aAgents.make(url).send("hi", { signal: controller.signal }));
  await arrived;
  controller.abort();
  expect((await failure).code).toBe("cancelled");
  named.open();
  expect(await cancelled).toBe("t");
});

test("a peer that never answers meets the deadline", async () => {
  const { url, close } = await listen(() => {});
  onTestFinished(close);
  const peer = a2aAgents.make(url, { timeoutMs: 20 });
  for (const call of [() => peer.card(), () => peer.send("hi"), () => peer.cancel("t")]) {
    expect(await failureOf(call())).toMatchObject({ code: "unavailable", context: { timeoutMs: 20 } });
  }
});

test.each([false, true])("a reply over the limit is refused (streaming: %s)", async (streaming) => {
  const big = { task: task("COMPLETED", { metadata: { filler: "x".repeat(5000) } }) };
  const { url } = await raw((call, response) => (streaming ? event(response, call, big) : big), { streaming });
  await expect(a2aAgents.make(url, { maxResponseBytes: 2000 }).send("hi")).rejects.toThrow("Raise maxResponseBytes");
});

test.each([[[]], [[{}]], [[{ text: "a", data: 1 }]], [[{ raw: "not base64!" }]], [[{ text: 1 }]]])(
  "the parts %j are refused before any request",
  async (parts) => {
    const { url, requests } = await raw();
    expect([(await failureOf(a2aAgents.make(url).send({ parts }))).code, requests]).toEqual(["invalid_input", []]);
  },
);

test.each([
  { url: undefined },
  { url: "file:///card.json" },
  { url: `http://user:${TOKEN}@127.0.0.1` },
  { headers: { authorization: `${TOKEN}\nmore` } },
  { headers: { authorization: undefined } },
  { token: TOKEN },
  { timeoutMs: 0 },
  { trustedOrigins: ["nowhere"] },
])("the options %j fail at once, and are not quoted", async (options) => {
  const error = await failureOf((async () => a2aAgents.make("http", { url: "http://127.0.0.1", ...options }))());
  expect(error.code).toBe("invalid_config");
  expect(inspect(error)).not.toContain(TOKEN);
});
