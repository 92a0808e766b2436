// Cohere's wire, written from the SDK's types and the shapes in recorded traffic. None of it is itself recorded.
import { CohereProvider, type CohereProviderOptions } from "../../src/llm/cohere/index.js";
import { loopback, type Responder, type Served } from "./loopback.js";

export interface CohereCall {
  readonly id: string;
  readonly type: "function";
  readonly function: { readonly name: string; readonly arguments?: string };
}

export interface CohereBlock {
  readonly type: string;
  readonly text?: string;
  readonly thinking?: string;
  readonly [field: string]: unknown;
}

export interface CohereMessage {
  readonly role?: string;
  readonly content?: string | readonly CohereBlock[];
  readonly tool_plan?: string;
  readonly tool_calls?: readonly CohereCall[];
  readonly tool_call_id?: string;
  readonly citations?: readonly object[];
}

export type CohereSchema = Readonly<Record<string, unknown>>;

export interface CohereRequest {
  readonly model: string;
  readonly messages: readonly CohereMessage[];
  readonly tools?: readonly {
    readonly type: "function";
    readonly function: { readonly name: string; readonly description?: string; readonly parameters: CohereSchema };
  }[];
  readonly tool_choice?: string;
  readonly response_format?: { readonly type: string; readonly json_schema?: CohereSchema };
  readonly stream?: boolean;
  readonly [field: string]: unknown;
}

export const COHERE_KEY = "dummy-cohere-key-for-loopback";

const USAGE = { billed_units: { input_tokens: 2, output_tokens: 3 }, tokens: { input_tokens: 10, output_tokens: 5 } };

export const cohereCall = (id: string, name: string, args?: string): CohereCall => ({
  id,
  type: "function",
  function: { name, arguments: args },
});

export const blocksOf = ({ content = [] }: CohereMessage): readonly CohereBlock[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

export function cohereEvents(events: readonly { readonly type: string }[]): Served {
  const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  return { headers: { "content-type": "text/event-stream" }, bodyText: `${lines.join("")}data: [DONE]\n\n` };
}

/** A reply, whole or streamed. `end` holds the fields that come with the finish reason. */
export function cohereReply(streamed: boolean | undefined, message: CohereMessage, end: object = {}): Served {
  const { tool_plan: plan, tool_calls: calls = [], citations = [] } = message;
  const content = blocksOf(message);
  const ending = { finish_reason: calls.length > 0 ? "TOOL_CALL" : "COMPLETE", usage: USAGE, ...end };
  if (!streamed) return { body: { id: "reply-1", message: { role: "assistant", ...message, content }, ...ending } };

  const pieces = (text = "") => text.match(/.{1,3}/gsu) ?? [];
  const event = (type: string, piece?: object, index?: number) => ({ type, index, delta: piece && { message: piece } });
  const start = { role: "assistant", content: [], tool_plan: "", tool_calls: [], citations: [] };
  const events = [
    { id: "reply-1", ...event("message-start", start) },
    ...pieces(plan).map((piece) => event("tool-plan-delta", { tool_plan: piece })),
    ...content.flatMap(({ type, text, thinking }, index) => [
      event("content-start", { content: { type, [type]: "" } }, index),
      ...pieces(text ?? thinking).map((piece) => event("content-delta", { content: { [type]: piece } }, index)),
      event("content-end", undefined, index),
    ]),
    ...calls.flatMap(({ id, function: call }, index) => [
      event("tool-call-start", { tool_calls: cohereCall(id, call.name, "") }, index),
      ...pieces(call.arguments).map((piece) =>
        event("tool-call-delta", { tool_calls: { function: { arguments: piece } } }, index),
      ),
      event("tool-call-end", undefined, index),
    ]),
    ...citations.flatMap((citation, index) => [
      event("citation-start", { citations: citation }, index),
      event("citation-end", undefined, index),
    ]),
    { type: "message-end", delta: ending },
  ];
  return cohereEvents(events);
}

export function cohereAt(url: string, options: Partial<CohereProviderOptions> = {}): CohereProvider {
  return new CohereProvider({ model: "command-test", baseUrl: url, apiKey: COHERE_KEY, maxRetries: 0, ...options });
}

/** A loopback server with these responses, and a provider that talks to it and by default does not retry. */
export async function cohereServed(responder: Responder<CohereRequest>, options: Partial<CohereProviderOptions> = {}) {
  const server = await loopback(responder);
  return { ...server, provider: cohereAt(server.url, options) };
}
