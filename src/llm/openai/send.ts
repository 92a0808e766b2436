import { isObject, parseJson } from "../../core/index.js";
import { type Fields, failureIn, unreadable } from "../remote/index.js";
import type { Resource, ServerOptions } from "./options.js";

export interface Answer {
  /** The body, parsed or as text, or the events of a stream. */
  readonly data: unknown;
  readonly response?: Response;
}

/** The SDK's promise. A client wrapped for tracing may give a plain one. */
interface Pending extends PromiseLike<unknown> {
  asResponse?(): Promise<Response>;
}

/** One request through the SDK, with its retries off. */
export async function send(
  resource: Resource,
  body: Fields,
  signal: AbortSignal,
  headers: ServerOptions["headers"],
): Promise<Answer> {
  // fetch would carry any key but `authorization` along to whichever host a redirect names.
  const options = { signal, maxRetries: 0, headers, fetchOptions: { redirect: "manual" } };
  const pending: Pending = resource.create(body as never, options as never);
  const response = await pending.asResponse?.();
  // On a Responses body of the wrong shape the SDK throws a bare TypeError, so it is left to read only streams.
  const unread = response && !response.bodyUsed && !body.stream;
  return { data: unread ? await response.text() : await pending, response };
}

/** `expected` names what the body should have been. */
export function wholeBody(data: unknown, expected: string): Fields {
  const body = typeof data === "string" ? parseJson(data) : data;
  if (isObject(body)) return body;
  // Broken JSON is not quoted: it may hold the model's answer.
  const found = typeof data === "string" && /^\s*\{/.test(data) ? "text that is not JSON" : failureIn(data).text;
  throw unreadable(`the body is not ${expected} but ${found || "empty"}`);
}
