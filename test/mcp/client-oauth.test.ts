import { describe, expect, test, vi } from "vitest";
import { mcpClients } from "../../src/protocol/mcp/transport/client/index.js";
import { closing } from "./client.fixture.js";

const SERVER = "http://127.0.0.1:1";
const ISSUER = "http://127.0.0.1:2";
const redirectUrl = "http://127.0.0.1:3/back";

/** Stands in for both servers, so nothing is connected to. */
async function fetch(url, init = {}) {
  const { origin, pathname } = new URL(url);
  const headers = new Headers(init.headers);
  if (origin === ISSUER) {
    if (headers.has("x-key")) throw new Error("The server's header reached the issuer.");
    if (pathname === "/register") return Response.json({ client_id: "dummy", redirect_uris: [redirectUrl] });
    if (pathname === "/token") return Response.json({ access_token: "dummy", token_type: "Bearer" });
    return Response.json({
      issuer: ISSUER,
      authorization_endpoint: `${ISSUER}/authorize`,
      token_endpoint: `${ISSUER}/token`,
      registration_endpoint: `${ISSUER}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    });
  }
  if (pathname !== "/mcp") return Response.json({ resource: `${SERVER}/mcp`, authorization_servers: [ISSUER] });
  if (headers.get("authorization") !== "Bearer dummy") return new Response(null, { status: 401 });
  if (init.method !== "POST") return new Response(null, { status: 405 });
  const { id, method } = JSON.parse(init.body);
  if (id === undefined) return new Response(null, { status: 202 });
  if (method !== "initialize") return Response.json({ jsonrpc: "2.0", id, error: { code: -32601, message: "No." } });
  const result = { protocolVersion: "2025-11-25", capabilities: {}, serverInfo: { name: "locked", version: "1" } };
  return Response.json({ jsonrpc: "2.0", id, result });
}

describe.each(["v1", "v2"] as const)("on %s", (sdk) => {
  const make = (oauth) =>
    closing(
      mcpClients.make("http", {
        sdk,
        fetch,
        url: `${SERVER}/mcp`,
        headers: { "x-key": "dummy" },
        oauth: { redirectUrl, ...oauth },
      }),
    );

  test("one sign-in serves concurrent requests, and the store serves the next client", async () => {
    const authorize = vi.fn((url) => `${redirectUrl}?code=dummy&state=${url.searchParams.get("state")}`);
    const saved = [];
    const store = { load: () => saved.at(-1), save: (credentials) => void saved.push(credentials) };
    const client = make({ authorize, store });
    expect(await Promise.all([client.listTools(), client.listPrompts()])).toEqual([[], []]);
    expect(await make({ authorize, store }).listTools()).toEqual([]);
    expect(authorize).toHaveBeenCalledOnce();
  });

  test("an answer to another sign-in is refused", async () => {
    const client = make({ authorize: () => `${redirectUrl}?code=dummy&state=other` });
    await expect(client.listTools()).rejects.toMatchObject({ code: "auth", message: expect.stringContaining("state") });
  });
});
