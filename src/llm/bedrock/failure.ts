import { isObject, messageOf } from "../../core/index.js";
import { describeBody, type Failure } from "../remote/index.js";

/** An exception inside a stream has a name and no status. */
const STATUSES: readonly (readonly [name: RegExp, status: number])[] = [
  [/^(?:Validation|ServiceQuotaExceeded)Exception$/i, 400],
  [/^AccessDeniedException$/i, 403],
  [/^ResourceNotFoundException$/i, 404],
  [/^ModelTimeoutException$/i, 408],
  [/^Model(?:Stream)?ErrorException$/i, 424],
  [/^(?:Throttling|ModelNotReady)Exception$/i, 429],
  [/^InternalServerException$/i, 500],
  [/^ServiceUnavailableException$/i, 503],
];

interface SdkError {
  readonly name?: string;
  readonly code?: unknown;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
  readonly $response?: { readonly headers?: Readonly<Record<string, string>> };
  readonly $responseBodyText?: string;
}

/** Reads the SDK's errors by their shape, since a client that the user made may come from another copy. */
export function readFailure(thrown: unknown): Failure | undefined {
  if (!isObject(thrown)) return undefined;
  const { name = "", code, $metadata, $response, $responseBodyText = "" } = thrown as SdkError;
  const text = messageOf(thrown).replace(/\s*Deserialization error: .*/s, "");
  const sent = $response?.headers ?? {};
  const headers = { get: (header: string) => sent[header === "x-request-id" ? "x-amzn-requestid" : header] };
  const httpStatus = $metadata?.httpStatusCode ?? 0;
  const status = httpStatus >= 300 ? httpStatus : STATUSES.find(([pattern]) => pattern.test(name))?.[1];

  // The SDK has set its clock by the server's, so the next signature will hold.
  if ($metadata?.clockSkewCorrected && /signature (?:expired|not yet current)|skew/i.test(text)) {
    return { kind: "connection", status, text };
  }
  if (status !== undefined) {
    if (name === "SyntaxError") return { status, headers, text: describeBody($responseBodyText) };
    return { status, headers, code: name, text };
  }
  if (/^Truncated event|checksum|message length|message too short/i.test(text)) {
    const framed = /eventstream/.test(sent["content-type"] ?? "eventstream");
    if (!framed) return { kind: "unreadable", text: "the body is not an event stream" };
    return { kind: "connection", text: "an event was cut short or damaged" };
  }
  if (/(?:Exception|Failure)$/.test(name)) return { code: name, headers, text };
  const dropped = name === "TimeoutError" || code === "ERR_STREAM_PREMATURE_CLOSE" || /\bhttp\/?2\b/i.test(text);
  return dropped ? { kind: "connection", text } : undefined;
}

/** Whether the fault came after the server had answered with status 200. */
export function wasAccepted(thrown: unknown): boolean {
  return isObject(thrown) && (thrown as SdkError).$metadata?.httpStatusCode === 200;
}
