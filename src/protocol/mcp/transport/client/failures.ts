import { isSpineError, messageOf, SpineError } from "../../../../core/index.js";
import type { Sdk } from "./sdk.js";

const NOT_FOUND = -32002;
const MAY_HAVE_RUN = "A call in flight may have run, and is not sent again.";

export function lost(server: string, why: string): SpineError {
  const message = `The connection to the MCP server "${server}" was lost: ${why}. ${MAY_HAVE_RUN} The next one connects anew.`;
  return new SpineError("connection_lost", message, { context: { server } });
}

export function expired(server: string): SpineError {
  const message = `The MCP server "${server}" has ended this session. Call again.`;
  return new SpineError("unavailable", message, { retryable: true, context: { server, expired: true } });
}

export function timedOut(server: string, option: string, ms: number): SpineError {
  const connecting = option === "connectTimeoutMs";
  const message = `The MCP server "${server}" did not answer in ${ms} ms. ${connecting ? "" : `${MAY_HAVE_RUN} `}Check it, or raise ${option}.`;
  return new SpineError("timeout", message, { retryable: connecting, context: { server } });
}

/** Our error for one of the SDK. The body of an HTTP error is left out: it may repeat the request's credentials. */
export function failure(thrown: unknown, server: string, sdk: Sdk): SpineError {
  const chain = causesOf(thrown);
  const own = chain.find(isSpineError);
  if (own) return own;
  const subject = `The MCP server "${server}"`;
  const status = chain.map(sdk.statusOf).find(Boolean);
  const context = { server, ...(status && { status }) };
  if (status === 401 || status === 403 || chain.some(sdk.isAuthError)) {
    const why = status ? `HTTP ${status}` : (thrown as Error).name;
    return new SpineError(
      "auth",
      `${subject} did not let this client in (${why}). Check its token, headers or oauth.`,
      { context },
    );
  }
  if (status === 429)
    return new SpineError("rate_limited", `${subject} answered HTTP 429. Try later.`, { context, retryable: true });
  if (status) {
    const [code, remedy] =
      status < 500
        ? ["invalid_request", "Check the url, and the revision that it speaks."]
        : ["unavailable", MAY_HAVE_RUN];
    return new SpineError(code, `${subject} answered HTTP ${status}. ${remedy}`, { context });
  }
  if (sdk.isRpcError(thrown)) {
    const { code: rpcCode, data } = thrown as { code: number; data?: { uri?: string } };
    const text = messageOf(thrown).replace(/^(?:MCP error -?\d+: )+/, "");
    const code = rpcCode === NOT_FOUND || data?.uri ? "not_found" : "invalid_request";
    return new SpineError(code, `${subject} answered with an error: ${text}`, { context: { server, rpcCode } });
  }
  const { code, syscall } = (chain.at(-1) ?? {}) as NodeJS.ErrnoException;
  if (syscall?.startsWith("spawn")) {
    const message = `${subject} could not be started (${code}). Check that its command and cwd exist, and that its arguments are in args.`;
    return new SpineError("unavailable", message, { context });
  }
  if (chain.some((error) => error instanceof TypeError && /^(?:fetch failed|terminated)$/.test(error.message))) {
    if (code === "UND_ERR_SOCKET" || code === "ECONNRESET") return lost(server, "it closed the socket");
    const message = `${subject} could not be reached (${code ?? messageOf(chain.at(-1))}). Check its url, and that it is running.`;
    return new SpineError("unavailable", message, { context, retryable: code === "ECONNREFUSED", cause: thrown });
  }
  const text = messageOf(thrown).replace(/\s+/g, " ").slice(0, 300);
  return new SpineError("bad_response", `${subject} gave an answer that cannot be used: ${text}`, {
    context,
    cause: thrown,
  });
}

function causesOf(thrown: unknown): unknown[] {
  const chain: unknown[] = [];
  for (let error = thrown; error && !chain.includes(error); ) {
    chain.push(error);
    const { cause, data } = error as { cause?: unknown; data?: { cause?: unknown } };
    error = cause ?? (data?.cause instanceof Error ? data.cause : undefined);
  }
  return chain;
}
