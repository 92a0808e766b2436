import { isObject, messageOf, parseJson } from "../../core/index.js";
import { type Failure, failureIn, fieldsOf, secretsIn, stringOf } from "../remote/index.js";
import type { AiSdkModel } from "./options.js";

const UNREADABLE = /^AI_(?:JSONParse|TypeValidation|InvalidResponseData|EmptyResponseBody|NoContentGenerated)Error$/;

/** Reads the AI SDK's errors by name and shape: each of its packages may bring its own copy of the classes. */
export function readFailure(thrown: unknown): Failure | undefined {
  const { name: given, statusCode: status, responseBody, responseHeaders, cause } = fieldsOf(thrown);
  const name = stringOf(given);
  const text = messageOf(thrown);
  if (name === "AI_LoadAPIKeyError") return { code: "authentication_error", text };
  if (name === "AI_NoSuchModelError") return { code: "model_not_found", text };
  if (typeof status === "number" && status >= 400) {
    // The body has the vendor's code, and its words even where the model's package could not find them.
    const body = stringOf(responseBody);
    const said = failureIn(body ? (parseJson(body) ?? body) : thrown);
    const headers = { get: (header: string) => stringOf(fieldsOf(responseHeaders)[header]) || undefined };
    return { status, code: said.code, text: said.text || text, headers };
  }
  // Not their messages, which quote the whole reply.
  const unreadable = { kind: "unreadable", text: "it is not in the form that the model's package expects" } as const;
  if (UNREADABLE.test(name)) return unreadable;
  if (name !== "AI_APICallError") return name.startsWith("AI_") ? { kind: "unsent", text } : undefined;
  if (UNREADABLE.test(stringOf(fieldsOf(cause).name))) return unreadable;
  if (cause)
    return { kind: "connection", text: text.includes(messageOf(cause)) ? text : `${text}: ${messageOf(cause)}` };
  return { status: typeof status === "number" ? status : undefined, text };
}

/** The `error` of a stream part, which is an error of the AI SDK or whatever the vendor sent. */
export function streamFailure(error: unknown): Failure {
  return readFailure(error) ?? failureIn(error);
}

/** The specification does not expose a model's key, but the AI SDK's own packages all keep it in `config.headers`. */
export function secretsOf(model: AiSdkModel): string[] {
  const { headers: source } = fieldsOf(fieldsOf(model).config);
  try {
    // One that is async may go to the network for a token.
    const headers = typeof source === "function" && source.constructor === Function ? source() : source;
    if (headers instanceof Promise) headers.catch(() => {});
    return secretsIn(Object.entries(isObject(headers) ? headers : {}));
  } catch {
    // It throws when there is no key.
    return [];
  }
}
