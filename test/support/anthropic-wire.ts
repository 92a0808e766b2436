import { AnthropicProvider, type AnthropicProviderOptions } from "../../src/llm/anthropic/index.js";
import { loopback, type Served } from "./loopback.js";

export const DUMMY_KEY = "dummy-anthropic-key";

export interface WireBlock {
  readonly type: string;
  readonly text?: string;
  readonly id?: string;
  readonly name?: string;
  readonly tool_use_id?: string;
  readonly content?: unknown;
  readonly [field: string]: unknown;
}

export interface WireTurn {
  readonly role: string;
  readonly content: readonly WireBlock[];
}

export interface WireRequest {
  readonly model: string;
  readonly max_tokens: number;
  readonly messages: readonly WireTurn[];
  readonly system?: readonly WireBlock[];
  readonly tools?: readonly {
    name: string;
    type?: string;
    description?: string;
    input_schema?: Record<string, unknown>;
  }[];
  readonly tool_choice?: { readonly type: string; readonly name?: string };
  readonly thinking?: { readonly type: string; readonly budget_tokens?: number };
  readonly output_config?: { readonly format?: { readonly schema: Record<string, unknown> } };
  readonly stream?: boolean;
  readonly [field: string]: unknown;
}

export interface WireReply {
  readonly content: readonly WireBlock[];
  readonly stop_reason?: string;
  readonly usage?: Readonly<Record<string, unknown>>;
  readonly [field: string]: unknown;
}

export const text = (words: string): WireBlock => ({ type: "text", text: words });

export const refusal = (status: number, type: string, message: string, more?: object): Served => ({
  status,
  body: { type: "error", error: { type, message, ...more } },
});

/** The SDK reads only events that are named. */
export function events(list: readonly { readonly type: string; readonly [field: string]: unknown }[]): Served {
  const lines = list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  return { headers: { "content-type": "text/event-stream" }, bodyText: lines.join("") };
}

/** A reply, streamed or not as the request asks. */
export function respond({ model, stream }: WireRequest, reply: WireReply): Served {
  const { content, usage = { input_tokens: 10, output_tokens: 5 }, ...rest } = reply;
  const ending = { stop_reason: content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn", ...rest };
  const message = { id: "msg_1", type: "message", role: "assistant", model };
  if (!stream) return { body: { ...message, content, usage, ...ending } };
  const { output_tokens, output_tokens_details, ...input } = usage;
  return events([
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...input, output_tokens: 1 } },
    },
    { type: "ping" },
    ...content.flatMap((block, index) => {
      const [start, ...deltas] = inPieces(block);
      return [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: ending, usage: { input_tokens: null, output_tokens, output_tokens_details } },
    { type: "message_stop" },
  ]);
}

/** How a block starts, and then its deltas. */
function inPieces(block: WireBlock): object[] {
  const pieces = (type: string, field: string, whole: unknown) =>
    (String(whole).match(/.{1,4}/gsu) ?? [""]).map((piece) => ({ type, [field]: piece }));
  if (block.type === "text") {
    const cited = ((block.citations ?? []) as object[]).map((citation) => ({ type: "citations_delta", citation }));
    return [text(""), ...cited, ...pieces("text_delta", "text", block.text)];
  }
  if (block.type === "thinking") {
    const signature = { type: "signature_delta", signature: block.signature };
    return [
      { ...block, thinking: "", signature: "" },
      ...pieces("thinking_delta", "thinking", block.thinking),
      signature,
    ];
  }
  if (!block.type.endsWith("tool_use")) return [block];
  const json = JSON.stringify(block.input);
  return [{ ...block, input: {} }, ...pieces("input_json_delta", "partial_json", json === "{}" ? "" : json)];
}

/** The adapter, with retries off, on a server that checks nothing and gives these replies in order, then "ok". */
export async function served(replies: readonly (WireReply | Served)[] = [], options: AnthropicProviderOptions = {}) {
  const server = await loopback<WireRequest>(({ body }, index) => {
    const reply = replies[index] ?? { content: [text("ok")] };
    return "content" in reply ? respond(body, reply) : reply;
  });
  const provider = new AnthropicProvider({ baseUrl: server.url, apiKey: DUMMY_KEY, maxRetries: 0, ...options });
  return { ...server, provider };
}
