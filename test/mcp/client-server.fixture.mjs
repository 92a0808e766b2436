// A server on the official SDK that speaks both revisions: over stdio, or with "http PORT" on loopback.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import {
  createMcpHandler,
  inputRequired,
  isLegacyRequest,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const log = (line) => process.env.LOG && appendFileSync(process.env.LOG, `${line}\n`);
const form = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

function ask(name, method, params, { inputResponses, requestState }) {
  const answer = inputResponses?.it;
  log(`${name}:${answer ? "answered" : "asked"}`);
  if (!answer) return inputRequired({ inputRequests: { it: { method, params } }, requestState: "kept" });
  return text({ answer, state: requestState() });
}

const TOOLS = {
  add: ({ a, b }) => ({ ...text({ sum: a + b }), structuredContent: { sum: a + b } }),
  pid: () => text(process.pid),
  charge() {
    log("charge");
    return text("charged");
  },
  fails: () => Promise.reject(new Error("It broke.")),
  async hangs(_args, request) {
    log("hangs");
    await request.notify({
      method: "notifications/progress",
      params: { progressToken: request._meta.progressToken, progress: 1 },
    });
    return new Promise(() => request.signal.addEventListener("abort", () => log("cancelled")));
  },
  age: ({ who = "you" }, request) =>
    ask(
      "age",
      "elicitation/create",
      { message: `How old, ${who}?`, requestedSchema: form({ age: { type: "integer" } }) },
      request,
    ),
  refund(input, request) {
    const _meta = { "spineagent/pending": { kind: "approval", tool: "pay", input } };
    return ask(
      "refund",
      "elicitation/create",
      { message: "Pay?", requestedSchema: form({ approved: { type: "boolean" } }), _meta },
      request,
    );
  },
  think: (_args, request) =>
    ask(
      "think",
      "sampling/createMessage",
      { messages: [{ role: "user", content: { type: "text", text: "Why?" } }], maxTokens: 9 },
      request,
    ),
  async change(_args, _request, server) {
    handler?.notify.toolsChanged();
    await server.sendToolListChanged().catch(() => {});
    return text("changed");
  },
};

function makeServer() {
  const server = new Server({ name: "fixture", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  const tools = Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: "object" } }));
  server.setRequestHandler("tools/list", ({ params }) =>
    params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "2" },
  );
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    TOOLS[params.name](params.arguments, mcpReq, server),
  );
  return server;
}

const handler = process.argv[2] === "http" ? createMcpHandler(makeServer, { legacy: "reject" }) : undefined;
const sessions = new Map();

async function answer(request) {
  const { TOKEN } = process.env;
  const given = request.headers.get("authorization");
  if (TOKEN && given !== `Bearer ${TOKEN}`) return new Response(`Not ${given}`, { status: 401 });
  if (!(await isLegacyRequest(request))) return handler.fetch(request);
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await makeServer().connect(transport);
  return transport.handleRequest(request);
}

if (handler)
  serve({ fetch: answer, hostname: "127.0.0.1", port: Number(process.argv[3]) }, ({ port }) => process.send(port));
else serveStdio(makeServer);
