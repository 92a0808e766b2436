import { isObject } from "../../core/index.js";

/** The parts of the SDK's request that matter here. */
export interface HttpRequest {
  readonly method: string;
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly path: string;
  readonly query?: Readonly<Record<string, unknown>>;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: RequestInit["body"];
}

export interface Handler {
  handle(request: HttpRequest, options?: { readonly abortSignal?: AbortSignal }): Promise<{ response: object }>;
}

/**
 * Reaches a server that is not Bedrock itself. The SDK's own handler speaks only HTTP/2, which few mocks and gateways
 * do, and it exports no other. So this one uses `fetch`, until a server shows that it speaks nothing but HTTP/2.
 */
export class GatewayHandler implements Handler {
  readonly metadata = { handlerProtocol: "http/1.1" };
  readonly #http2: Handler;
  #needsHttp2 = false;

  constructor(http2: Handler) {
    this.#http2 = http2;
  }

  async handle(request: HttpRequest, options: { readonly abortSignal?: AbortSignal } = {}) {
    if (!this.#needsHttp2) {
      try {
        return await fetchResponse(request, options.abortSignal);
      } catch (error) {
        if (!answeredInHttp2(error)) throw error;
        this.#needsHttp2 = true;
      }
    }
    const headers = { ...request.headers, ":authority": request.headers.host ?? request.hostname };
    return this.#http2.handle({ ...request, headers }, options);
  }
}

async function fetchResponse(request: HttpRequest, signal: AbortSignal | undefined) {
  const { method, protocol, hostname, port, path, query, body } = request;
  const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}${path}`);
  for (const [name, values] of Object.entries(query ?? {})) {
    for (const value of [values].flat()) url.searchParams.append(name, String(value ?? ""));
  }
  const { host: _host, "content-length": _length, ...headers } = request.headers;
  // A redirect would take the session token along to another host.
  const reply = await fetch(url, { method, headers, body, signal, redirect: "manual" });
  const replyHeaders = Object.fromEntries(reply.headers);
  return { response: { statusCode: reply.status, headers: replyHeaders, body: reply.body ?? new Blob([]).stream() } };
}

/**
 * Whether the reply began with an HTTP/2 SETTINGS or GOAWAY frame. Such a server could not read the request, so it is
 * safe to send again. A connection that merely dropped proves nothing: the request may have run.
 */
function answeredInHttp2(error: unknown): boolean {
  const { data } = isObject(error) && isObject(error.cause) ? error.cause : { data: undefined };
  return typeof data === "string" && data.startsWith("\0\0") && ["\x04", "\x07"].includes(data.charAt(3));
}
