import { isObject, messageOf } from "../../core/index.js";
import type { Failure } from "./classify.js";
import { fieldsOf, stringOf } from "./loose.js";

/**
 * The `APIError` that OpenAI's and Anthropic's SDKs both throw. It is read by its shape, since a client that the user
 * made may come from another copy.
 */
export function readApiError(thrown: unknown, readBody = failureIn): Failure | undefined {
  const { status, error, headers } = fieldsOf(thrown);
  if (typeof status !== "number" && !error) return undefined;
  const inBody = readBody(error ?? messageOf(thrown).replace(/^\d{3} /, ""));
  return {
    ...inBody,
    status: typeof status === "number" ? status : inBody.status,
    headers: typeof fieldsOf(headers).get === "function" ? (headers as Headers) : undefined,
  };
}

/** The codes of a failed response that blame its input. They come with no status, and a retry cannot help. */
const BAD_INPUT = /^(?:invalid_prompt|data_residency_mismatch|\w+_policy(?:_violation)?|(?:\w+_)?image(?:_\w+)?)$/;

/** An error as it appears in a body or an event. Inside a reply with status 200, it may name a status of its own. */
export function failureIn(body: unknown): Failure {
  // Gemini's endpoint puts its error in an array.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = isObject(outer) && isObject(outer.error) ? outer.error : outer;
  if (!isObject(error)) return { text: describeBody(error) };
  // OpenRouter keeps the upstream vendor's words apart from its own.
  const words = [error.message ?? error.detail ?? error.error ?? error, fieldsOf(error.metadata).raw];
  const implied = BAD_INPUT.test(stringOf(error.code)) ? 400 : undefined;
  return {
    status: [error.status_code, error.code, implied].map(Number).find((status) => status >= 400 && status < 600),
    code: [error.code, error.type].map(stringOf).find((code) => /\D/.test(code)),
    text: words.filter(Boolean).map(describeBody).join(": "),
  };
}

/** A body as the text of an error. Of a page, only the title says anything. */
export function describeBody(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  if (!/^\s*<(?:!doctype|html|head|body)/i.test(text)) return text;
  const title = /<title>([^<]*)/i.exec(text)?.[1]?.trim();
  return title ? `an HTML page titled "${title}"` : "an HTML page";
}
