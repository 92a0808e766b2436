import { isObject } from "../../../../core/index.js";
import type { McpCaller } from "./api.js";
import { errorResponse } from "./rpc-error.js";
import type { Change, HttpChannel, Responder, Sdk } from "./sdk.js";

export interface SessionLimits {
  readonly maxSessions: number;
  readonly sessionIdleMs: number;
}

interface Session {
  readonly id: string;
  readonly owner: string | undefined;
  readonly channel: Promise<HttpChannel>;
  /** Requests whose response has not ended. */
  open: number;
  expiry?: ReturnType<typeof setTimeout>;
}

/** The HTTP sessions of the 2025 revisions: each is its principal's alone, and they are bounded in number and age. */
export class Sessions implements HttpChannel {
  /** The least recently used comes first. */
  readonly #sessions = new Map<string, Session>();
  readonly #sdk: Sdk;
  readonly #responder: Responder;
  readonly #limits: SessionLimits;

  constructor(sdk: Sdk, responder: Responder, limits: SessionLimits) {
    this.#sdk = sdk;
    this.#responder = responder;
    this.#limits = limits;
  }

  async fetch(request: Request, body: unknown, caller: McpCaller): Promise<Response> {
    const owner = caller.principal?.id;
    const id = request.headers.get("mcp-session-id");
    if (id !== null) {
      const session = this.#sessions.get(id);
      if (session && session.owner === owner) return this.#serve(session, request, body, caller);
      return errorResponse(404, "There is no such session. Initialize a new one.");
    }
    if (!isObject(body) || body.method !== "initialize") {
      return errorResponse(400, "Send initialize first, and then its Mcp-Session-Id with every request.");
    }
    if (!this.#makeRoom(owner)) return errorResponse(503, "The server has too many sessions. Try again later.");
    const session = this.#begin(owner);
    const response = await this.#serve(session, request, body, caller);
    if (!response.headers.has("mcp-session-id")) await this.#end(session);
    return response;
  }

  announce(change: Change): void {
    for (const { channel } of this.#sessions.values()) void channel.then((open) => open.announce(change));
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#sessions.values(), (session) => this.#end(session)));
  }

  /** Many clients never end their sessions. A caller may displace its own idle one, but nobody else's. */
  #makeRoom(owner: string | undefined): boolean {
    if (this.#sessions.size < this.#limits.maxSessions) return true;
    const idle = [...this.#sessions.values()].find((session) => session.owner === owner && session.open === 0);
    if (idle) void this.#end(idle);
    return idle !== undefined;
  }

  #begin(owner: string | undefined): Session {
    const id = crypto.randomUUID();
    const channel = this.#sdk.session(this.#responder, id, () => this.#forget(session));
    const session: Session = { id, owner, channel, open: 0 };
    return session;
  }

  async #serve(session: Session, request: Request, body: unknown, caller: McpCaller): Promise<Response> {
    this.#forget(session);
    this.#sessions.set(session.id, session);
    session.open++;
    const release = () => {
      if (--session.open > 0 || !this.#sessions.has(session.id)) return;
      session.expiry = setTimeout(() => void this.#end(session), this.#limits.sessionIdleMs);
      session.expiry.unref?.();
    };
    try {
      return watchEnd(await (await session.channel).fetch(request, body, caller), request.signal, release);
    } catch (error) {
      release();
      throw error;
    }
  }

  #forget({ id, expiry }: Session): void {
    clearTimeout(expiry);
    this.#sessions.delete(id);
  }

  async #end(session: Session): Promise<void> {
    this.#forget(session);
    await session.channel.then((channel) => channel.close()).catch(() => {});
  }
}

/** The same response. `onEnd` is called once its stream of events is over, or its reader has gone. */
function watchEnd(response: Response, signal: AbortSignal, onEnd: () => void): Response {
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) {
    onEnd();
    return response;
  }
  const { readable, writable } = new TransformStream();
  response.body.pipeTo(writable, { signal, preventAbort: true }).then(onEnd, onEnd);
  return new Response(readable, response);
}
