import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** The fields of a recorded response, and ways to end badly. */
export interface Served {
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent as JSON. */
  readonly body?: unknown;
  readonly bodyText?: string;
  readonly bodyBase64?: string;
  /** After the body, `hang` keeps the response open and `reset` destroys the socket. With no body, no head is sent. */
  readonly ending?: "hang" | "reset";
}

export interface Received<Body> {
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Body;
  /** Resolves when the exchange is over: to true if the socket closed before the response was complete. */
  readonly closedEarly: Promise<boolean>;
}

export interface Loopback<Body> {
  /** With no path and no trailing slash. */
  readonly url: string;
  readonly requests: readonly Received<Body>[];
  /** The request at `index`, once it has arrived. */
  request(index: number): Promise<Received<Body>>;
}

export type Responder<Body> = readonly Served[] | ((request: Received<Body>, index: number) => Served);

/**
 * A server on 127.0.0.1 that lasts until the end of the current test. It gives the responses in order, each cut at
 * bytes that `seed` picks.
 */
export async function loopback<Body = Record<string, unknown>>(
  responder: Responder<Body>,
  { seed = 1 }: { readonly seed?: number } = {},
): Promise<Loopback<Body>> {
  const requests: Received<Body>[] = [];
  const arrivals = new Set<() => void>();
  const random = seeded(seed);
  const server = createServer(async (incoming, response) => {
    const closedEarly = new Promise<boolean>((resolve) => response.on("close", () => resolve(!response.writableEnded)));
    const parts: Buffer[] = [];
    incoming.on("data", (part: Buffer) => parts.push(part));
    await new Promise((resolve) => incoming.on("end", resolve));
    const { method = "", url: path = "", headers } = incoming;
    const request = { method, path, headers, body: JSON.parse(Buffer.concat(parts).toString() || "null"), closedEarly };
    const index = requests.push(request) - 1;
    for (const arrived of arrivals) arrived();
    const served = typeof responder === "function" ? responder(request, index) : responder[index];
    const unexpected = { status: 418, body: { error: { message: `The test has no response for request ${index}.` } } };
    await send(response, served ?? unexpected, random);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    request: (index) =>
      new Promise((resolve) => {
        const check = () => requests[index] && resolve(requests[index]);
        arrivals.add(check);
        check();
      }),
  };
}

/** A server-sent event stream. A string is sent as it is, and anything else as JSON. */
export function sse(events: readonly unknown[], ending?: Served["ending"]): Served {
  const data = events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  return { headers: { "content-type": "text/event-stream" }, bodyText: data.join(""), ending };
}

async function send(response: ServerResponse, served: Served, random: () => number): Promise<void> {
  const { status = 200, headers, body, bodyText = JSON.stringify(body), bodyBase64, ending } = served;
  const bytes = bodyBase64 === undefined ? Buffer.from(bodyText ?? "") : Buffer.from(bodyBase64, "base64");
  if (!ending || bodyText !== undefined || bodyBase64 !== undefined) {
    response.writeHead(status, { "content-type": "application/json", ...headers }).flushHeaders();
  }
  for (let start = 0; start < bytes.length && !response.destroyed; ) {
    // Mostly short pieces, so that cuts fall inside characters and delimiters.
    const end = start + 1 + Math.floor(random() ** 3 * 400);
    response.write(bytes.subarray(start, end));
    start = end;
    await nextTurn();
  }
  if (ending === "reset") response.socket?.destroySoon();
  else if (!ending && !response.destroyed) response.end();
}

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
