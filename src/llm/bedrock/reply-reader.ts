import type {
  CitationsDelta,
  ContentBlockDelta,
  ContentBlockStart,
  ConverseStreamOutput,
  TokenUsage,
  ToolResultBlockDelta,
} from "@aws-sdk/client-bedrock-runtime";
import {
  addUsage,
  type ChatCompletionChunk,
  type FinishReason,
  hashOf,
  type JsonObject,
  type MessageDelta,
  parseJson,
  type Source,
  toJson,
  type Usage,
} from "../../core/index.js";
import { progress, sourceOf } from "../remote/index.js";
import { BareJson } from "./bare-json.js";
import { toBase64 } from "./base64.js";
import { carry, type Slot } from "./carried.js";
import type { CallContext } from "./messages.js";

/** What has arrived of one block. */
interface Block {
  readonly start?: ContentBlockStart;
  /** Its place among the calls that the agent is to run. */
  call?: number;
  textLength: number;
  reasoning: string;
  signature: string;
  input: string;
  readonly redacted: Uint8Array[];
  readonly results: ToolResultBlockDelta[];
}

/** Turns the events of one reply into chunks. A whole reply is read as events too, so the two cannot disagree. */
export class ReplyReader {
  readonly #context: CallContext;
  readonly #id: string;
  readonly #created = Math.floor(Date.now() / 1000);
  readonly #json: BareJson | undefined;
  readonly #blocks: Block[] = [];
  readonly #open = new Map<number | undefined, Block>();
  readonly #sources = new Map<string, Source>();
  #calls = 0;
  #usage: Usage | undefined;
  #stop: string | undefined;

  constructor(context: CallContext, requestId: string | undefined, unwrap: boolean) {
    this.#context = context;
    this.#id = requestId ?? "";
    this.#json = unwrap ? new BareJson() : undefined;
  }

  *read(event: ConverseStreamOutput): Iterable<ChatCompletionChunk> {
    const { contentBlockStart: start, contentBlockDelta: piece, contentBlockStop, messageStop, metadata } = event;
    if (contentBlockStop) this.#open.delete(contentBlockStop.contentBlockIndex);
    if (messageStop) this.#stop = messageStop.stopReason ?? "";
    if (metadata?.usage) this.#usage = readUsage(metadata.usage);
    yield progress(this.#usage);
    let delta: MessageDelta | undefined;
    if (start) delta = this.#startCall(this.#begin(start.contentBlockIndex, start.start));
    if (piece?.delta) {
      const index = piece.contentBlockIndex;
      delta = this.#add(this.#open.get(index) ?? this.#begin(index), piece.delta);
    }
    if (delta) yield this.#chunk({ index: 0, delta, finish_reason: null });
  }

  /** The finish chunk as it stands, if the model has finished. Usage comes in an event after the stop. */
  *end(): Iterable<ChatCompletionChunk> {
    if (this.#stop === undefined) return;
    const content = this.#json?.end();
    const data = carry(
      this.#context.origin,
      this.#blocks.flatMap((block) => [...slotsIn(block)]),
    );
    const delta = {
      ...(content && { content }),
      ...(this.#sources.size > 0 && { sources: [...this.#sources.values()] }),
      ...(data && { provider_data: data }),
    };
    const finish_reason = finishReason(this.#stop, this.#calls > 0);
    const chunk = this.#chunk({ index: 0, delta, finish_reason, ...(this.#stop && { raw_finish_reason: this.#stop }) });
    yield { ...chunk, ...(this.#usage && { usage: this.#usage }) };
  }

  #begin(index: number | undefined, start?: ContentBlockStart): Block {
    const block = { start, textLength: 0, reasoning: "", signature: "", input: "", redacted: [], results: [] };
    this.#blocks.push(block);
    this.#open.set(index, block);
    return block;
  }

  #startCall(block: Block): MessageDelta | undefined {
    const use = block.start?.toolUse;
    if (!use || use.type === "server_tool_use") return undefined;
    const index = this.#calls++;
    block.call = index;
    const id = use.toolUseId || `c${hashOf(`${this.#id} ${index}`).hex(8)}`;
    const name = this.#context.names.fromWire(use.name ?? "");
    return { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] };
  }

  #add(block: Block, delta: ContentBlockDelta): MessageDelta | undefined {
    const { text = "", reasoningContent: thought, toolUse, toolResult = [], citation } = delta;
    const content = this.#json?.add(text) ?? text;
    block.textLength += content.length;
    block.reasoning += thought?.text ?? "";
    block.signature += thought?.signature ?? "";
    block.input += toolUse?.input ?? "";
    block.results.push(...toolResult);
    if (thought?.redactedContent) block.redacted.push(thought.redactedContent);
    const source = citation && citedSource(citation);
    if (source) this.#sources.set(JSON.stringify(source), source);

    if (content) return { content };
    if (thought?.text) return { reasoning: thought.text };
    if (!toolUse?.input || block.call === undefined) return undefined;
    return { tool_calls: [{ index: block.call, function: { arguments: toolUse.input } }] };
  }

  #chunk(choice: ChatCompletionChunk["choices"][number]): ChatCompletionChunk {
    const { model } = this.#context;
    return { id: this.#id, object: "chat.completion.chunk", created: this.#created, model, choices: [choice] };
  }
}

/** Reasoning with no signature is left out: nothing checks it, and some of the models that write it refuse it back. */
function* slotsIn({ start, call, textLength, reasoning, signature, input, redacted, results }: Block): Iterable<Slot> {
  const vendor = (block: object): Slot => ({ type: "vendor", block: toJson(block, "A block") as JsonObject });
  if (signature) yield { type: "reasoning", text: reasoning, signature };
  if (redacted.length > 0) yield { type: "redacted", base64: toBase64(redacted.flatMap((bytes) => [...bytes])) };
  if (textLength > 0) yield { type: "text", length: textLength };
  if (call !== undefined) yield { type: "call" };
  else if (start?.toolUse) yield vendor({ toolUse: { ...start.toolUse, input: parseJson(input) ?? {} } });
  if (start?.toolResult) {
    const content = results.filter((part) => part.text !== undefined || part.json !== undefined);
    yield vendor({ toolResult: { ...start.toolResult, content } });
  }
}

function citedSource({ location, title, source, sourceContent = [] }: CitationsDelta): Source | undefined {
  const url = location?.web?.url ?? (/^https?:\/\//.test(source ?? "") ? source : undefined);
  const text = sourceContent.map((part) => part.text ?? "").join("");
  const cited = sourceOf({ url, title, id: url ? undefined : source, text });
  return Object.keys(cited).length > 0 ? cited : undefined;
}

/** `inputTokens` leaves out what was read from the cache or written to it. */
function readUsage({ inputTokens = 0, outputTokens, ...cache }: TokenUsage): Usage {
  const { cacheReadInputTokens: cached_tokens = 0, cacheWriteInputTokens: cache_write_tokens = 0 } = cache;
  const prompt_tokens = inputTokens + cached_tokens + cache_write_tokens;
  const prompt_tokens_details = { cached_tokens, cache_write_tokens };
  return addUsage({ prompt_tokens, completion_tokens: outputTokens, prompt_tokens_details }, {});
}

function finishReason(raw: string, calling: boolean): FinishReason {
  if (["", "end_turn", "stop_sequence", "tool_use"].includes(raw)) return calling ? "tool_calls" : "stop";
  if (["max_tokens", "model_context_window_exceeded"].includes(raw)) return "length";
  return ["guardrail_intervened", "content_filtered", "refusal"].includes(raw) ? "content_filter" : "other";
}
