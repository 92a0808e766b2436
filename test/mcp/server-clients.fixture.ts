import { PassThrough } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as v1 from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished, vi } from "vitest";
import { functionTool } from "../../src/index.js";
import { McpService, type McpServiceOptions } from "../../src/protocol/mcp/transport/index.js";

export interface Pairing {
  readonly sdk: "v1" | "v2";
  readonly client: "v1" | "v2";
  readonly over: "http" | "stdio";
}

/** Only v2 with v2 speaks 2026. */
export const PAIRINGS: Pairing[] = (["v1", "v2"] as const).flatMap((sdk) =>
  (["v1", "v2"] as const).flatMap((client) => (["http", "stdio"] as const).map((over) => ({ sdk, client, over }))),
);

export function serve(options: McpServiceOptions = {}): McpService {
  const server = new McpService(options);
  onTestFinished(() => server.close());
  return server;
}

/** A tool that needs approval, and the orders that it has refunded. */
export function refunds(work: (signal: AbortSignal) => unknown = () => {}) {
  const ran: string[] = [];
  const refund = functionTool({
    name: "refund",
    description: "Refunds an order.",
    parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
    needsApproval: true,
    run: async ({ order }, { signal }) => {
      ran.push(order);
      await work(signal);
      return `Refunded ${order}.`;
    },
  });
  return { refund, ran };
}

export const accept = (content: object) => ({ action: "accept", content });

const ASKS = {
  elicitation: ["elicitation/create", v1.ElicitRequestSchema],
  sampling: ["sampling/createMessage", v1.CreateMessageRequestSchema],
  roots: ["roots/list", v1.ListRootsRequestSchema],
} as const;

/** An official client of `server`, with the capabilities that `answers` has handlers for. */
export async function connect(server: McpService, { client: line, over }: Pairing, answers = {}) {
  const info = { name: "test", version: "1" };
  const capabilities = Object.fromEntries(Object.keys(answers).map((name) => [name, {}]));
  const client =
    line === "v1"
      ? new ClientV1(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  for (const [name, answer] of Object.entries(answers)) {
    client.setRequestHandler(ASKS[name][line === "v1" ? 1 : 0], ({ params }) => answer(params));
  }
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  onTestFinished(() => client.close());

  if (over === "http") {
    const printed = vi.spyOn(console, "error").mockImplementation(() => {});
    const { url } = await server.listen().finally(() => printed.mockRestore());
    await client.connect(new (line === "v1" ? HttpV1 : StreamableHTTPClientTransport)(new URL(url)));
  } else {
    const [input, output] = [new PassThrough(), new PassThrough()];
    void server.stdio({ input, output });
    // Lines of JSON are the same in both directions, so this transport serves a client too.
    await client.connect(new StdioServerTransport(output, input));
  }
  const call = (name: string, args = {}, options = {}, more = {}) => {
    const params = { name, arguments: args, ...more };
    return line === "v1" ? client.callTool(params, undefined, options) : client.callTool(params, options);
  };
  return { client, call, heard };
}

export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

/** One raw request to the mounted handler. */
export function post(server: McpService, body: unknown, headers = {}, init = {}): Promise<Response> {
  const { fetch } = server;
  return fetch(
    new Request("http://127.0.0.1/anywhere", {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
      ...init,
    }),
  );
}

/** Takes the caller's word for who it is. */
export const authenticate = ({ headers }: Request) => ({ id: headers.get("x-user") ?? "ann", scopes: [] });
