import { type ErrorCode, isObject, isSpineError, messageOf, parseJson, SpineError } from "../../../../core/index.js";

/** An address with no query, which may hold a key. */
export const shown = ({ origin, pathname }: URL) => origin + pathname;

const RPC_CODES: Readonly<Record<number, ErrorCode>> = {
  [-32001]: "not_found",
  [-32006]: "bad_response",
  [-32603]: "agent_failed",
};

/** With these, the peer turned the request down. After any other code it may have begun the work. */
const REFUSALS = [-32700, -32600, -32601, -32602, -32001, -32002, -32003, -32004, -32005, -32007, -32008, -32009];

/** With these, no connection was made, so the peer cannot have seen the request. */
const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS/;

function causesOf(thrown: unknown): Record<string, unknown>[] {
  const chain = [];
  for (let link = thrown; isObject(link) && chain.length < 5; link = link.cause) chain.push(link);
  return chain;
}

/** Words the errors of one call. None keeps its cause, which may quote a header or a body. */
export class Failures {
  readonly #secrets = new Set<string>();

  /** Keeps these values out of whatever a peer's own words put into an error. */
  hide(values: Iterable<string>): void {
    for (const value of values) {
      for (const secret of [value, value.split(" ").at(-1) ?? ""]) {
        if (secret.length >= 4) this.#secrets.add(secret).add(encodeURIComponent(secret));
      }
    }
  }

  redact(text: string): string {
    const longestFirst = [...this.#secrets].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((safe, secret) => safe.replaceAll(secret, "[redacted]"), text);
  }

  ofConnection(url: URL, thrown: unknown): SpineError {
    const code = causesOf(thrown).findLast((link) => typeof link.code === "string")?.code;
    const reason = typeof code === "string" ? code : "no reason given";
    const reached = !NEVER_CONNECTED.test(reason);
    const message = reached
      ? `The connection to the A2A peer at ${shown(url)} was lost (${reason}).`
      : `The A2A peer at ${shown(url)} cannot be reached (${reason}). Check the url, and that the peer is running.`;
    return new SpineError("unavailable", message, { retryable: true, context: { reached } });
  }

  ofStatus(url: URL, { status, headers }: Response, body: string, trusted: boolean): SpineError {
    const fail = (code: ErrorCode, advice: string, retryable = false) =>
      new SpineError(code, `The A2A peer at ${shown(url)} answered HTTP ${status}. ${advice}`, {
        retryable,
        // A gateway may fail after the peer behind it has taken the request.
        context: { status, reached: status >= 500 && status !== 503 },
      });
    if (status < 400) {
      const location = headers.get("location") ?? "";
      const target = URL.canParse(location, url.href) ? this.#quote(shown(new URL(location, url))) : "its target";
      return fail("bad_response", `Redirects are not followed. If you trust ${target}, give it as the url.`);
    }
    if (status === 401 || status === 403) {
      const withheld = `Its card names another origin, which gets no headers. Add ${url.origin} to trustedOrigins.`;
      return fail("auth", trusted ? "Give it credentials that it accepts, in headers." : withheld);
    }
    if (status === 429) return fail("rate_limited", "Try again later.", true);
    if (status === 413) return fail("invalid_request", "The message is too large for it. Send files by url.");
    const { error } = Object(parseJson(body));
    if (typeof error?.code === "number" && error.code < 0 && status <= 500) {
      return this.#ofRpc(url, error.code, messageOf(error));
    }
    if (status >= 500 || status === 408) return fail("unavailable", "Try again later.", true);
    return fail(status === 404 ? "not_found" : "invalid_request", "Check the url, and the one on the peer's card.");
  }

  /** For whatever the SDK throws. */
  ofReply(url: URL, thrown: unknown): SpineError {
    if (isSpineError(thrown)) return thrown;
    const causes = causesOf(thrown);
    const rpc = causes.find((link) => typeof link.envelopeCode === "number");
    if (rpc) return this.#ofRpc(url, rpc.envelopeCode as number, messageOf(rpc));
    // A parser quotes a few characters of the body: too few for a key among them to be recognised.
    const isSyntax = causes.some(({ name }) => name === "SyntaxError");
    const reason = isSyntax ? "it is not JSON" : this.#quote(messageOf(thrown));
    return new SpineError("bad_response", `The reply from ${shown(url)} is not valid A2A (${reason}). Check the url.`);
  }

  #ofRpc(url: URL, rpcCode: number, said: string): SpineError {
    const message = `The A2A peer at ${shown(url)} answered with error ${rpcCode}: ${this.#quote(said)}`;
    const context = { rpcCode, ...(REFUSALS.includes(rpcCode) && { reached: false }) };
    return new SpineError(RPC_CODES[rpcCode] ?? "invalid_request", message, { context });
  }

  #quote(text: string): string {
    return this.redact(text).slice(0, 500);
  }
}
