import type { ChatMessage, ChatOptions } from "../../src/index.js";
import type { Served } from "../support/loopback.js";
import type { WireCall, WireMessage, WireRequest } from "../support/openai-wire.js";

interface RecordedChoice {
  readonly message?: WireMessage;
  readonly delta?: WireMessage;
  readonly finish_reason?: string;
}

interface RecordedEvent {
  readonly choices?: readonly RecordedChoice[];
  readonly usage?: {
    readonly prompt_tokens: number;
    readonly total_tokens: number;
    readonly prompt_tokens_details?: { readonly cached_tokens?: number; readonly cache_write_tokens?: number };
    readonly completion_tokens_details?: { readonly reasoning_tokens?: number };
  };
}

export function textIn(content: WireMessage["content"]): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}

/** What a response says, by plain concatenation. It shares no code with the adapter, so it can judge it. */
export function plainReading({ body, bodyText }: Served) {
  const lines = bodyText?.match(/^data: \{.*$/gm)?.map((line) => JSON.parse(line.slice("data: ".length)));
  const events = (lines ?? [body]) as RecordedEvent[];
  const choices = events.flatMap((event) => event.choices ?? []);
  const deltas = choices.flatMap((choice) => choice.message ?? choice.delta ?? []);
  const joined = (read: (delta: WireMessage) => unknown) => deltas.map((delta) => read(delta) ?? "").join("");
  const thinking = ({ content }: WireMessage) =>
    Array.isArray(content) ? content.map((part) => textIn(part.thinking)).join("") : "";
  const calls: { id: string; name: string; arguments: string }[] = [];
  for (const { id, function: piece } of deltas.flatMap((delta): readonly WireCall[] => delta.tool_calls ?? [])) {
    if (piece.name) calls.push({ id, name: piece.name, arguments: "" });
    const last = calls.at(-1);
    if (last) last.arguments += piece.arguments ?? "";
  }
  return {
    text: joined((delta) => textIn(delta.content)),
    refusal: joined((delta) => delta.refusal),
    reasoning: joined((delta) => delta.reasoning_content ?? delta.reasoning ?? thinking(delta)),
    calls,
    finish: choices.findLast((choice) => choice.finish_reason)?.finish_reason,
    usage: events.findLast((event) => event.usage)?.usage,
  };
}

/** The call that asks for what a recorded request did. */
export function callFor(request: WireRequest): { messages: ChatMessage[]; options: ChatOptions } {
  const { model: _model, stream: _stream, stream_options: _usage, messages, ...fields } = request;
  const { tools, tool_choice, response_format, max_tokens, max_completion_tokens, stop, ...providerOptions } = fields;
  const maxTokens = max_tokens ?? max_completion_tokens;
  return {
    messages: messages.map((m) => (m.role === "assistant" ? { ...m, content: textIn(m.content) } : m)) as ChatMessage[],
    options: {
      tools,
      toolChoice: tool_choice,
      responseFormat: response_format,
      maxTokens,
      stop,
      providerOptions,
    } as ChatOptions,
  };
}

/** A history without what clients are free to write differently: empty content, spacing in JSON, and invented ids. */
export function gist(messages: readonly WireMessage[], serverIds: readonly string[]) {
  const all = messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.id);
  const idOf = (id: string) => (serverIds.includes(id) ? id : all.indexOf(id));
  return messages.map(({ role, content, tool_calls: calls, tool_call_id: answers }) => ({
    role,
    text: textIn(content),
    images: Array.isArray(content) ? content.filter((part) => part.type === "image_url") : [],
    calls: calls?.map(({ id, function: call }) => [idOf(id), call.name, JSON.parse(call.arguments)]),
    answers: answers === undefined ? undefined : idOf(answers),
  }));
}
