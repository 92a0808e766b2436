import { messageOf } from "../../core/index.js";
import { type Failure, failureIn, fieldsOf, stringOf, unreadable, VendorFailure } from "../remote/index.js";

/** Cohere's status for a request or a reply with a deny-listed token in it. Elsewhere it means "busy". */
const DENIED = 498;

/** Reads the SDK's errors by their shape, since a client that the user made may come from another copy. */
export function readFailure(thrown: unknown): Failure | undefined {
  const { statusCode: status, body, rawResponse, errors, cause } = fieldsOf(thrown);
  if (cause instanceof VendorFailure) return cause.failure;
  if (Array.isArray(errors)) {
    // The SDK checks requests and replies against its types. A reply's faults have paths that start with "response".
    const text = messageOf(thrown);
    return { kind: /^response\b/.test(text) ? "unreadable" : "unsent", text };
  }
  // It loses the status of an error whose body only claims to be JSON, as a gateway's may.
  if (fieldsOf(cause).name === "SyntaxError") return { text: "it sent an error that is not JSON" };
  if (typeof status !== "number") return undefined;
  const { text } = failureIn(body);
  const { headers } = fieldsOf(rawResponse);
  const monthUsedUp = status === 429 && /calls (?:\/|per) month/i.test(text);
  return {
    status,
    text,
    code: monthUsedUp ? "insufficient_quota" : stringOf(fieldsOf(body).error_type),
    headers: typeof fieldsOf(headers).get === "function" ? (headers as Headers) : undefined,
    ...(status === DENIED && { kind: "unsent" }),
  };
}

/** For a reply with status 200 that is not what was asked for. The SDK resolves to a note when it is not JSON. */
export function wrongBody(reply: unknown, wanted: string): VendorFailure {
  const { text } = failureIn(fieldsOf(fieldsOf(reply).error).rawBody ?? reply);
  return unreadable(`the body is not ${wanted} but ${text || "empty"}`);
}
