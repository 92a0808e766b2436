import { OpenAICompatProvider, type OpenAICompatProviderOptions } from "../../src/index.js";
import { loopback, type Responder, type Served, sse } from "./loopback.js";

export interface WireCall {
  readonly id: string;
  readonly type: "function";
  readonly function: { readonly name: string; readonly arguments: string };
}

export interface WireMessage {
  readonly role: string;
  readonly content?: string | null | readonly { readonly type: string; readonly text?: string }[];
  readonly tool_calls?: readonly WireCall[];
  readonly tool_call_id?: string;
  readonly [field: string]: unknown;
}

export type WireSchema = Readonly<Record<string, unknown>>;

export interface WireRequest {
  readonly model: string;
  readonly messages: readonly WireMessage[];
  readonly tools?: readonly {
    readonly type: "function";
    readonly function: { readonly name: string; readonly description?: string; readonly parameters?: WireSchema };
  }[];
  readonly tool_choice?: string | { readonly function: { readonly name: string } };
  readonly response_format?: {
    readonly type: string;
    readonly json_schema?: { readonly name: string; readonly schema: WireSchema; readonly strict?: boolean };
  };
  readonly stream?: boolean;
  readonly [field: string]: unknown;
}

export const DUMMY_KEY = "dummy-key-for-loopback";

const ENVELOPE = { id: "chatcmpl-1", created: 1, model: "test-model-1" };

export const wireCall = (id: string, name: string, args = "{}"): WireCall => ({
  id,
  type: "function",
  function: { name, arguments: args },
});

export function completion(message: object, finish: string | null = "stop", rest: object = {}): Served {
  const choices = [{ index: 0, message: { role: "assistant", ...message }, finish_reason: finish }];
  return { body: { ...ENVELOPE, object: "chat.completion", choices, ...rest } };
}

export function chunk(delta: object, finish: string | null = null, rest: object = {}): object {
  const choices = [{ index: 0, delta, finish_reason: finish }];
  return { ...ENVELOPE, object: "chat.completion.chunk", choices, ...rest };
}

/** A whole stream of these deltas. */
export const streamOf = (deltas: readonly object[], finish = "stop"): Served =>
  sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish), "[DONE]"]);

export function refusal(status: number, message: string, fields: object = {}, headers = {}): Served {
  return { status, headers, body: { error: { message, type: "invalid_request_error", ...fields } } };
}

export function providerAt(url: string, options: Partial<OpenAICompatProviderOptions> = {}): OpenAICompatProvider {
  const defaults = { model: "test-model", baseUrl: `${url}/v1`, apiKey: DUMMY_KEY, maxRetries: 0 };
  return new OpenAICompatProvider({ ...defaults, ...options });
}

/** A loopback server with these responses, and a provider that talks to it and by default does not retry. */
export async function served(responder: Responder<WireRequest>, options: Partial<OpenAICompatProviderOptions> = {}) {
  const server = await loopback(responder);
  return { ...server, provider: providerAt(server.url, options) };
}
