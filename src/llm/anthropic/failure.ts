import { type Failure, failureIn, fieldsOf, readApiError, stringOf } from "../remote/index.js";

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

export const readFailure = (thrown: unknown): Failure | undefined => readApiError(thrown, anthropicFailure);

/** An error as it appears in a body or an event. */
export function anthropicFailure(body: unknown): Failure {
  const { status, code, text } = failureIn(body);
  const { type, details } = fieldsOf(fieldsOf(body).error ?? body);
  // Only this tells a spent budget from a rate limit.
  const detail = stringOf(fieldsOf(details).error_code);
  return { status: STATUSES[stringOf(type)] ?? status, code, text: detail ? `${text} (${detail})` : text };
}
