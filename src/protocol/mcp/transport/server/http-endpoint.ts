import { parseJson } from "../../../../core/index.js";
import { type Admitted, Gate, type GateOptions } from "../../../serving/index.js";
import { errorResponse, RPC } from "./rpc-error.js";
import type { Change, Channel, HttpChannel, Responder, Sdk } from "./sdk.js";
import { type SessionLimits, Sessions } from "./sessions.js";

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
    const admitted = await this.#gate.admit(request);
    return admitted instanceof Response ? admitted : this.#route(request, admitted);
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
      return new Response(null, { status: 405, headers: { allow: "GET, POST, DELETE" } });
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
