import {
  addUsage,
  type ChatCompletionChunk,
  type FinishReason,
  isObject,
  type JsonObject,
  type MessageDelta,
  parseJson,
  type Usage,
} from "../../core/index.js";
import { type NameMap, progress, unreadable } from "../remote/index.js";
import type { Block } from "./blocks.js";
import { carry } from "./carried.js";
import { sourcesIn } from "./sources.js";
import { readUsage } from "./usage.js";

/** The fields of a whole message. A stream spreads them over `message_start` and `message_delta`. */
export interface Reply {
  readonly id?: string;
  readonly model?: string;
  readonly content?: readonly Block[];
  readonly stop_reason?: string | null;
  readonly stop_details?: { readonly explanation?: string | null } | null;
  readonly container?: { readonly id?: string } | null;
  readonly usage?: JsonObject;
}

export interface ReplyEvent {
  readonly type: string;
  readonly index?: number;
  readonly message?: Reply;
  readonly content_block?: Block;
  readonly delta?: Reply & JsonObject;
  readonly usage?: JsonObject;
}

interface OpenBlock {
  block: Block;
  /** The pieces of its input so far. */
  json: string;
  /** Its place among the calls, if it is one. */
  readonly call?: number;
}

const FINISH_REASONS: Readonly<Record<string, FinishReason>> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "stop",
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "content_filter",
};

/**
 * Turns the events of one turn, which may take several requests, into chunks. A whole message is read as a stream of
 * one event, so `chat` and `stream` cannot disagree.
 */
export class ReplyReader {
  /** Why the latest request ended, once it has. */
  stopReason: string | undefined;
  container: string | undefined;
  readonly #names: NameMap;
  readonly #created = Math.floor(Date.now() / 1000);
  readonly #blocks: OpenBlock[] = [];
  readonly #byIndex = new Map<number | undefined, OpenBlock>();
  #id = "";
  #model: string;
  #calls = 0;
  #refusal: string | undefined;
  #earlierUsage: Usage | undefined;
  #counts: Record<string, unknown> | undefined;

  constructor(model: string, names: NameMap) {
    this.#model = model;
    this.#names = names;
  }

  /** The blocks so far, less those that were cut short and so cannot go back. */
  get blocks(): Block[] {
    return this.#blocks.flatMap(({ block, json, call }) => {
      if (block.type === "thinking" && !block.signature) return [];
      if (!json) return [block];
      const input = parseJson(json);
      return isObject(input) ? [{ ...block, input }] : call === undefined ? [] : [block];
    });
  }

  /** Counts and block indexes start again with each request. */
  nextRequest(): void {
    this.#earlierUsage = this.#usage();
    this.#counts = undefined;
    this.stopReason = undefined;
    this.#byIndex.clear();
  }

  *read({
    type,
    index,
    message = {},
    content_block: block,
    delta = {},
    usage,
  }: ReplyEvent): Iterable<ChatCompletionChunk> {
    if (type === "message_start") this.#note(message);
    if (type === "message_delta") this.#note({ ...delta, usage });
    yield progress(this.#usage());
    if (type === "message_start") {
      for (const [at, whole] of (message.content ?? []).entries()) yield* this.#start(at, whole);
    } else if (type === "content_block_start") yield* this.#start(index, block);
    else if (type === "content_block_delta") yield* this.#extend(index, delta);
  }

  /** The finish chunk, if the server finished. */
  *end(): Iterable<ChatCompletionChunk> {
    const { stopReason: raw, container, blocks } = this;
    if (raw === undefined) return;
    const sources = sourcesIn(blocks);
    const data = carry(blocks, { ...(container && { container }), ...(raw === "pause_turn" && { paused: true }) });
    const delta = {
      ...(this.#refusal && { refusal: this.#refusal }),
      ...(sources.length > 0 && { sources }),
      ...(data && { provider_data: data }),
    };
    const mapped = FINISH_REASONS[raw] ?? "other";
    const finish_reason = mapped === "stop" && this.#calls > 0 ? "tool_calls" : mapped;
    yield { ...this.#chunk(delta), choices: [{ index: 0, delta, finish_reason, raw_finish_reason: raw }] };
  }

  #note({ id, model, stop_reason: reason, stop_details: details, container, usage }: Reply): void {
    if (!this.#id && model) this.#model = model;
    this.#id ||= id ?? "";
    this.stopReason = reason ?? this.stopReason;
    this.container = container?.id ?? this.container;
    if (reason === "refusal") this.#refusal = details?.explanation ?? undefined;
    // Later counts are totals, with null or nothing for those that have not changed.
    const counts = Object.entries(usage ?? {}).filter(([, value]) => value !== null);
    if (usage) this.#counts = { ...this.#counts, ...Object.fromEntries(counts) };
  }

  *#start(index: number | undefined, block: Block | undefined): Iterable<ChatCompletionChunk> {
    if (typeof block?.type !== "string") throw unreadable("a content block has no type");
    const call = block.type === "tool_use" ? this.#calls++ : undefined;
    const open = { block, json: "", call };
    this.#blocks.push(open);
    this.#byIndex.set(index, open);
    if (block.type === "text" && block.text) yield this.#chunk({ content: block.text });
    if (block.type === "thinking" && block.thinking) yield this.#chunk({ reasoning: block.thinking });
    if (call === undefined) return;
    if (!block.id || !block.name) throw unreadable("a tool call has no id or no name");
    // A streamed call starts with {} in place of the arguments that follow.
    const whole = JSON.stringify(block.input ?? {});
    const called = { name: this.#names.fromWire(block.name), arguments: whole === "{}" ? "" : whole };
    yield this.#chunk({ tool_calls: [{ index: call, id: block.id, type: "function", function: called }] });
  }

  *#extend(index: number | undefined, delta: JsonObject): Iterable<ChatCompletionChunk> {
    const open = this.#byIndex.get(index);
    if (!open) throw unreadable("a delta belongs to no content block");
    const { type, citation, partial_json: json, ...fields } = delta;
    if (isObject(citation)) {
      open.block = { ...open.block, citations: [...(open.block.citations ?? []), citation as JsonObject] };
    }
    if (typeof json === "string" && json) {
      open.json += json;
      if (open.call !== undefined)
        yield this.#chunk({ tool_calls: [{ index: open.call, function: { arguments: json } }] });
    }
    // Every other delta names the field of its block that it adds to.
    for (const [field, piece] of Object.entries(fields)) {
      const before = type === "signature_delta" ? "" : (open.block[field] ?? "");
      open.block = { ...open.block, [field]: typeof piece === "string" ? `${before}${piece}` : piece };
    }
    if (type === "text_delta" && fields.text) yield this.#chunk({ content: String(fields.text) });
    if (type === "thinking_delta" && fields.thinking) yield this.#chunk({ reasoning: String(fields.thinking) });
  }

  #usage(): Usage | undefined {
    return this.#counts ? addUsage(this.#earlierUsage ?? {}, readUsage(this.#counts)) : this.#earlierUsage;
  }

  /** Each has the usage so far, so that a stream that is cut or left still counts its input. */
  #chunk(delta: MessageDelta): ChatCompletionChunk {
    const usage = this.#usage();
    return {
      id: this.#id,
      object: "chat.completion.chunk",
      created: this.#created,
      model: this.#model,
      choices: [{ index: 0, delta, finish_reason: null }],
      ...(usage && { usage }),
    };
  }
}
