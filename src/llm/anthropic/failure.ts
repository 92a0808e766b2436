import { isObject, messageOf } from "../../core/index.js";
import type { Failure } from "../remote/index.js";

/** An error inside a stream has only its type to go by. */
const STATUSES: Readonly<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  api_error: 500,
  timeout_error: 504,
  overloaded_error: 529,
};

/** Reads the SDK's `APIError` by its shape, since a client that the user made may come from another copy. */
export function readFailure(thrown: unknown): Failure | undefined {
  if (!isObject(thrown) || (typeof thrown.status !== "number" && !thrown.error)) return undefined;
  const { status, error, headers } = thrown;
  return {
    ...failureIn(error ?? messageOf(thrown).replace(/^\d{3} /, "")),
    ...(typeof status === "number" && { status }),
    headers: isObject(headers) && typeof headers.get === "function" ? (headers as unknown as Headers) : undefined,
  };
}

/** An error as it appears in a body or an event. */
export function failureIn(body: unknown): Failure {
  const error = isObject(body) && isObject(body.error) ? body.error : body;
  if (!isObject(error)) return { text: textIn(error) };
  const code = typeof error.type === "string" ? error.type : undefined;
  // It may come as a 429, but waiting does not clear it.
  const spent = isObject(error.details) && /spend_limit_reached/.test(String(error.details.error_code));
  const text = textIn(error.message ?? error);
  return { status: STATUSES[code ?? ""], code, text: spent ? `${text} (insufficient quota)` : text };
}

function textIn(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return /^\s*<(?:!doctype|html|head|body)/i.test(text) ? "an HTML page" : text;
}
