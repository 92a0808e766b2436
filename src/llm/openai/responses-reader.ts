import { type ChatCompletionChunk, type ChatOptions, type MessageDelta, parseJson } from "../../core/index.js";
import {
  countOf,
  type Fields,
  failureIn,
  fieldsOf,
  filled,
  listOf,
  progress,
  stringOf,
  unanswered,
  unreadable,
  VendorFailure,
} from "../remote/index.js";
import { CallReader } from "./call-reader.js";
import { carry } from "./carried.js";
import type { CallContext } from "./messages.js";
import { BREAK, keepItems } from "./responses-items.js";
import { type Channel, finishOf, sourcesIn, textsIn, usageOf } from "./responses-output.js";

/** One item of the output, and how much of it has been passed on. */
interface Slot {
  readonly index: number;
  readonly sent: Record<Channel, string>;
  /** Commentary ahead of a JSON answer. It counts as reasoning, or the answer would not parse. */
  readonly aside: boolean;
  item: Fields;
  done: boolean;
  /** The part of the reasoning that the last piece was in. */
  part?: unknown;
}

/** A gateway may never close an item, so arguments that parse count as whole. */
const isHalfCall = ({ item, done, sent }: Slot): boolean =>
  item.type === "function_call" && (!done || item.status === "in_progress") && parseJson(sent.arguments) === undefined;

const DELTAS: Readonly<Record<string, readonly [Channel, itemType: string] | undefined>> = {
  "response.output_text.delta": ["content", "message"],
  "response.refusal.delta": ["refusal", "message"],
  "response.reasoning_summary_text.delta": ["reasoning", "reasoning"],
  "response.reasoning_text.delta": ["reasoning", "reasoning"],
  "response.function_call_arguments.delta": ["arguments", "function_call"],
};

/**
 * Turns a response into chunks. A finished item gives whatever its deltas left out, and a whole response is read as
 * the last event of a stream, so `chat` and `stream` cannot disagree.
 */
export class ResponsesReader {
  readonly #context: CallContext;
  readonly #turn: number;
  readonly #wantsJson: boolean;
  readonly #calls: CallReader;
  readonly #slots = new Map<number, Slot>();
  readonly #started = new Set<Channel>();
  #head: Fields = {};
  #last: Fields | undefined;

  constructor(context: CallContext, turn: number, { responseFormat }: ChatOptions) {
    this.#context = context;
    this.#turn = turn;
    this.#wantsJson = responseFormat !== undefined && responseFormat.type !== "text";
    this.#calls = new CallReader(context);
  }

  *read(event: Fields, whole: boolean): Iterable<ChatCompletionChunk> {
    const type = stringOf(event.type);
    if (type === "error") throw new VendorFailure(failureIn(event));
    const response = whole ? event : fieldsOf(event.response);
    if (!this.#head.id) this.#head = response;
    if (response.usage) yield progress(usageOf(fieldsOf(response.usage)));
    const ended = /^response\.(completed|incomplete|failed)$/.exec(type)?.[1];
    const deltas = whole || ended ? this.#finish({ status: ended, ...response }, whole) : this.#advance(type, event);
    for (const delta of deltas) yield this.#chunk({ index: 0, delta, finish_reason: null });
  }

  *end(): Iterable<ChatCompletionChunk> {
    if (!this.#last) return;
    const slots = [...this.#slots.values()];
    const items = slots.map(({ item }) => item);
    const output = slots.map(({ item, sent, aside }) => ({ item, content: sent.content, aside }));
    const data = carry(this.#context.origin, keepItems(output));
    const delta = { ...filled({ sources: sourcesIn(items) }), ...(data && { provider_data: data }) };
    const [finish_reason, raw_finish_reason] = finishOf(this.#last, items);
    if (finish_reason === "tool_calls" && slots.some(isHalfCall)) throw unanswered("it ended inside a tool call");
    const usage = usageOf(fieldsOf(this.#last.usage));
    yield { ...this.#chunk({ index: 0, delta, finish_reason, raw_finish_reason }), ...(usage && { usage }) };
  }

  *#advance(type: string, event: Fields): Iterable<MessageDelta> {
    const index = countOf(event.output_index);
    const item = fieldsOf(event.item);
    if (type === "response.output_item.done") yield* this.#close(this.#slot(index, item), item);
    if (type === "response.output_item.added") yield* this.#nameCall(this.#slot(index, item));
    const [channel, itemType] = DELTAS[type] ?? [];
    const piece = stringOf(event.delta);
    if (!channel || !piece) return;
    const slot = this.#slot(index, { type: itemType });
    const part = event.summary_index ?? event.content_index;
    const parted = channel === "reasoning" && slot.sent.reasoning !== "" && part !== slot.part;
    slot.part = part;
    yield* this.#pass(slot, channel, parted ? BREAK + piece : piece);
  }

  *#finish(response: Fields, whole: boolean): Iterable<MessageDelta> {
    const { error, status, output } = response;
    if (error || status === "failed") throw new VendorFailure(failureIn(error ?? "the response failed"));
    if (status === "queued" || status === "in_progress") {
      throw unreadable("the response has not ended, as with background: true");
    }
    if (whole && !Array.isArray(output)) throw unreadable("it has no output");
    if (!status && listOf(output).length === 0) throw unanswered("it has no output and no status");
    this.#last = response;
    const streamed = new Map(Array.from(this.#slots.values(), (slot) => [slot.item.id, slot]));
    for (const [index, item] of listOf(output).entries()) {
      // A gateway may leave items out of this list, which moves the others.
      const slot = (item.id ? streamed.get(item.id) : undefined) ?? this.#slot(index, item);
      if (!slot.done) yield* this.#close(slot, item);
    }
  }

  #slot(index: number, item: Fields): Slot {
    const sent = { content: "", refusal: "", reasoning: "", arguments: "" };
    const aside = this.#wantsJson && item.phase === "commentary";
    const slot = this.#slots.get(index) ?? { index, sent, aside, item, done: false };
    this.#slots.set(index, slot);
    return slot;
  }

  /** Only a finished item has the whole of its encrypted content. */
  *#close(slot: Slot, item: Fields): Iterable<MessageDelta> {
    slot.item = item;
    slot.done = true;
    yield* this.#nameCall(slot);
    for (const [channel, text] of textsIn(item)) {
      const sent = slot.sent[slot.aside && channel === "content" ? "reasoning" : channel];
      if (text.length > sent.length && text.startsWith(sent)) yield* this.#pass(slot, channel, text.slice(sent.length));
    }
  }

  *#nameCall({ index, item }: Slot): Iterable<MessageDelta> {
    if (item.type === "function_call") yield* this.#call({ index, id: item.call_id, function: { name: item.name } });
  }

  *#call(piece: Fields): Iterable<MessageDelta> {
    const calls = this.#calls.read(piece, false, `${this.#head.id} ${this.#turn}`);
    if (calls.length > 0) yield { tool_calls: calls };
  }

  *#pass(slot: Slot, given: Channel, piece: string): Iterable<MessageDelta> {
    const channel = slot.aside && given === "content" ? "reasoning" : given;
    const follows = this.#started.has(channel) && slot.sent[channel] === "";
    this.#started.add(channel);
    slot.sent[channel] += piece;
    if (channel === "arguments") yield* this.#call({ index: slot.index, function: { arguments: piece } });
    else yield { [channel]: follows ? BREAK + piece : piece };
  }

  #chunk(choice: ChatCompletionChunk["choices"][number]): ChatCompletionChunk {
    const { id, created_at, model } = this.#head;
    return {
      id: stringOf(id),
      object: "chat.completion.chunk",
      created: countOf(created_at),
      model: stringOf(model) || this.#context.model,
      choices: [choice],
    };
  }
}
