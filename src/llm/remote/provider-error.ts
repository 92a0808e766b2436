import { isObject, isSpineError, messageOf, SpineError } from "../../core/index.js";
import { classify, type Failure, type FailureCode, retryAfterMs, VendorFailure } from "./classify.js";
import { redactor, safeCause } from "./redact.js";
import type { Vendor } from "./vendor.js";

const LONGEST_TEXT = 600;
const BROKEN_CONNECTION =
  /\b(?:E(?:CONN|HOST|NET|AI_)[A-Z]+|ENOTFOUND|EPIPE|ETIMEDOUT|UND_ERR_\w+|ERR_HTTP2_\w+)\b|fetch failed|failed to fetch|terminated|connection|network|socket|timed out|aborted/i;

const WORDING: Record<FailureCode, readonly [happened: string, remedy?: string]> = {
  auth: ["refused the credentials"],
  not_found: ["does not know the model or the address", "Check model and baseUrl."],
  rate_limited: ["is limiting requests", "Wait and try again, or raise maxRetries."],
  context_overflow: ["was sent more than the model can read", "Shorten the history, or use a larger model."],
  invalid_request: ["cannot take the request", "Change the setting or message that it names."],
  refused: ["filtered the prompt", "Change the task."],
  unavailable: ["is unavailable", "Try again later. If it lasts, check baseUrl and the network."],
  stream_interrupted: ["broke off its stream", "Try again."],
  bad_response: ["gave a reply that cannot be used", "Check that baseUrl is the address of the API itself."],
};

/** Whatever a request threw, as the error that the caller gets. */
export function providerError(vendor: Vendor<unknown>, model: string, thrown: unknown, midStream: boolean): SpineError {
  if (isSpineError(thrown)) return thrown;
  const own = thrown instanceof VendorFailure;
  const failure = own ? thrown.failure : (vendor.readFailure(thrown) ?? localFailure(thrown, midStream));
  const { code, retryable, remedy } = classify(failure, midStream);
  const [happened, usualRemedy = vendor.authRemedy] = WORDING[code];
  const redact = redactor(vendor.secrets());
  const { status } = failure;
  const delayMs = retryAfterMs(failure);
  const requestId = failure.headers?.get("x-request-id") ?? failure.headers?.get("request-id");
  return new SpineError(
    code,
    `The provider "${vendor.name}" (${model}) ${happened}${status ? ` with status ${status}` : ""}: ` +
      `${sentence(redact(failure.text))} ${remedy ?? usualRemedy}`,
    {
      retryable,
      context: {
        provider: vendor.name,
        model,
        ...(status !== undefined && { status }),
        ...(failure.code && { vendorCode: redact(failure.code) }),
        ...(delayMs !== undefined && { retryAfterMs: delayMs }),
        ...(requestId && { requestId: redact(requestId) }),
      },
      cause: own ? undefined : safeCause(thrown, redact),
    },
  );
}

/** A failure with no word from the server in it. */
function localFailure(thrown: unknown, midStream: boolean): Failure {
  if (isObject(thrown) && thrown.name === "SyntaxError") {
    const text = midStream ? "an event was cut short or is not JSON" : "the body is not JSON";
    return { kind: midStream ? "connection" : "unreadable", text };
  }
  const reasons = [messageOf(thrown)];
  for (let at = thrown; isObject(at) && reasons.length < 5; at = at.cause) {
    reasons.push(typeof at.code === "string" ? at.code : messageOf(at));
  }
  const text = Array.from(new Set(reasons), (reason) => reason.replace(/\.$/, "")).join(", ");
  if (BROKEN_CONNECTION.test(text)) return { kind: "connection", text };
  return { kind: midStream ? "unreadable" : "unsent", text };
}

function sentence(text: string): string {
  const line = text.replace(/\s+/g, " ").trim() || "no reason was given";
  if (line.length > LONGEST_TEXT) return `${line.slice(0, LONGEST_TEXT).toWellFormed()}…`;
  return /[.!?]$/.test(line) ? line : `${line}.`;
}
