import { parseJson } from "../../../../core/index.js";
import { type Admitted, Gate, type GateOptions } from "../../../serving/index.js";
import { errorResponse, RPC } from "./rpc-error.js";
import type { Change, Channel, HttpChannel, Responder, Sdk } from "./sdk.js";
import { type SessionLimits, Sessions } from "./sessions.js";

const ALLOW = "GET, POST, DELETE, OPTIONS";

interface Routes {
  readonly sdk: Sdk;
  readonly sessions: HttpChannel;
  readonly stateless: HttpChannel | undefined;
}

/** Streamable HTTP behind one gate. Each request goes to the revision that it speaks. */
export class HttpEndpoint implements Channel {
  readonly #gate: Gate;
  readonly #open: () => Promise<Routes>;
  #routes: Routes | undefined;
  #closed = false;

  constructor(load: () => Promise<Sdk>, responder: Responder, gate: GateOptions, limits: SessionLimits) {
    this.#gate = new Gate(gate);
    this.#open = async () => {
      const sdk = await load();
      this.#routes ??= {
        sdk,
        sessions: new Sessions(sdk, responder, limits),
        stateless: sdk.stateless?.open(responder),
      };
      return this.#routes;
    };
  }

  async fetch(request: Request): Promise<Response> {
    const admitted = await this.#gate.admit(request, { open: request.method === "OPTIONS" });
    if (admitted instanceof Response) return admitted.status === 403 ? admitted : allowOrigin(request, admitted);
    return allowOrigin(request, await this.#route(request, admitted));
  }

  announce(change: Change): void {
    this.#routes?.sessions.announce(change);
    this.#routes?.stateless?.announce(change);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#routes?.sessions.close(), this.#routes?.stateless?.close()]);
  }

  async #route(request: Request, { body: text, principal }: Admitted): Promise<Response> {
    const { method } = request;
    if (!["GET", "POST", "DELETE"].includes(method)) {
      return new Response(null, { status: method === "OPTIONS" ? 204 : 405, headers: { allow: ALLOW } });
    }
    const body = method === "POST" ? parseJson(text) : undefined;
    if (method === "POST" && body === undefined) return errorResponse(400, "The body must be JSON.", RPC.parse);
    const closed = () => errorResponse(503, "The server is closed.");
    if (this.#closed) return closed();
    const { sdk, sessions, stateless } = await this.#open();
    const channel = stateless && (await sdk.stateless?.claims(request, body)) ? stateless : sessions;
    return this.#closed ? closed() : channel.fetch(request, body, { principal, request });
  }
}

/** The gate has allowed the page's origin, and its browser has to be told so. */
function allowOrigin({ headers: asked, method }: Request, response: Response): Response {
  const origin = asked.get("origin");
  if (origin === null) return response;
  const { headers } = response;
  headers.set("access-control-allow-origin", origin);
  headers.set("access-control-expose-headers", "mcp-session-id, www-authenticate");
  headers.append("vary", "origin");
  if (method === "OPTIONS") {
    headers.set("access-control-allow-methods", ALLOW);
    headers.set("access-control-allow-headers", asked.get("access-control-request-headers") ?? "");
  }
  return response;
}
