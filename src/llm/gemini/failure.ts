import { messageOf, parseJson } from "../../core/index.js";
import { countOf, describeBody, type Failure, fieldsOf, listOf, stringOf } from "../remote/index.js";

const NO_TOKEN =
  /default credentials|GOOGLE_APPLICATION_CREDENTIALS|invalid_(?:grant|client|rapt)|unauthorized_client|refresh access token|Ephemeral tokens/i;

/** Reads the SDK's errors by their shape, since a client that the user made may come from another copy. */
export function readFailure(thrown: unknown): Failure | undefined {
  const { name, status } = fieldsOf(thrown);
  const text = messageOf(thrown);
  if (name === "ApiError" && typeof status === "number") {
    return { ...googleFailure(text.replace(/^got status: [^{]*/, "")), status };
  }
  if (text.startsWith("Incomplete JSON segment")) return { kind: "connection", text: "it ended inside an event" };
  return NO_TOKEN.test(text) ? { code: "authentication_error", text } : undefined;
}

/** An error as a body holds it. Vertex puts it in an array when the request was for a stream. */
export function googleFailure(body: string, headers?: Headers): Failure {
  const { error: given } = fieldsOf([parseJson(body)].flat()[0]);
  const error = fieldsOf(given);
  const details = listOf(error.details);
  const delay = details.map((detail) => Number.parseFloat(stringOf(detail.retryDelay))).find(Number.isFinite);
  const text = stringOf(error.message) || stringOf(given) || body;
  // A spent daily quota, or a quota of none, also states a delay of seconds.
  const quotas = details.flatMap((detail) => listOf(detail.violations));
  const lasting = quotas.some(({ quotaId }) => /PerDay/.test(stringOf(quotaId))) || /\blimit: 0\b/.test(text);
  return {
    status: countOf(error.code) >= 400 ? countOf(error.code) : undefined,
    code: stringOf(error.status) || undefined,
    text: describeBody(text),
    headers,
    retryAfterMs: delay === undefined ? undefined : delay * 1000,
    ...(lasting && { retryable: false }),
  };
}
