import { type ChatCompletionChunk, type FinishReason, isObject, type Source } from "../../core/index.js";
import {
  countOf,
  type Fields,
  failureIn,
  fieldsOf,
  filled,
  listOf,
  progress,
  sourceOf,
  stringOf,
  unanswered,
  unreadable,
  VendorFailure,
} from "../remote/index.js";
import { CallReader } from "./call-reader.js";
import { carry } from "./carried.js";
import type { CallContext } from "./messages.js";
import { TextReader } from "./text-reader.js";
import { readUsage } from "./usage.js";

/**
 * Turns what a server sends for one reply into chunks. A whole completion is read as a stream of one event, so
 * `chat` and `stream` cannot disagree.
 */
export class ReplyReader {
  readonly #context: CallContext;
  readonly #turn: number;
  readonly #text: TextReader;
  readonly #calls: CallReader;
  readonly #sources = new Map<string, Source>();
  #id = "";
  #model = "";
  #created = 0;
  #hasMessage = false;
  /** Empty for a whole completion that gave no reason. */
  #finish: string | undefined;

  /** `turn` is the number of messages that were sent. */
  constructor(context: CallContext, turn: number) {
    this.#context = context;
    this.#turn = turn;
    this.#text = new TextReader(context.dialect.thinkTags);
    this.#calls = new CallReader(context);
  }

  /** The chunk for an event, unless the event carries nothing. */
  *read(event: Fields, whole: boolean): Iterable<ChatCompletionChunk> {
    const choices = listOf(event.choices);
    const choice = (whole ? choices[0] : choices.find((each) => !each.index)) ?? {};
    const error = event.error || choice.error || (event.object === "error" && event);
    const usage = readUsage(event.usage ?? fieldsOf(event.x_groq).usage ?? choice.usage);
    if (usage) yield progress(usage);
    if (error) throw new VendorFailure(failureIn(error));
    if (whole && choices.length === 0) throw unreadable("it has no choices");

    this.#id ||= stringOf(event.id);
    this.#model ||= stringOf(event.model);
    this.#created ||= countOf(event.created);
    const finish = stringOf(choice.finish_reason);
    // A gateway may close with a "stop" of its own, which must not hide that the answer was cut.
    if ((finish || whole) && ["stop", "tool_calls"].includes(finishReason(this.#finish ?? ""))) this.#finish = finish;

    const message = whole ? choice.message : choice.delta;
    this.#hasMessage ||= isObject(message);
    const given = fieldsOf(message);
    this.#noteSources(given.annotations, event.citations);
    const seed = `${this.#id} ${this.#turn}`;
    const calls = listOf(given.tool_calls).flatMap((piece) => this.#calls.read(piece, whole, seed));
    const delta = filled({ ...this.#text.read(given, whole), refusal: stringOf(given.refusal), tool_calls: calls });
    if (Object.keys(delta).length === 0) return;
    yield { ...this.#chunk([{ index: 0, delta, finish_reason: null }]), ...(usage && { usage }) };
  }

  /** The finish chunk, if the server finished. */
  *end(): Iterable<ChatCompletionChunk> {
    if (this.#finish === undefined) return;
    const data = carry(this.#context.origin, { ...this.#text.carried, ...this.#calls.carried() });
    const rest = filled({ ...this.#text.end(), sources: [...this.#sources.values()] });
    const delta = { ...rest, ...(data && { provider_data: data }) };
    const mapped = finishReason(this.#finish);
    if (mapped === "stop" && this.#calls.count === 0) {
      // Only a filtered or a failed choice may lack one.
      if (!this.#hasMessage) throw unreadable("its choice has no message");
      if (this.#text.thinking) throw unanswered("the model stopped inside <think>, before any answer");
    }
    const finish_reason = mapped === "stop" && this.#calls.count > 0 ? "tool_calls" : mapped;
    yield this.#chunk([{ index: 0, delta, finish_reason, ...(this.#finish && { raw_finish_reason: this.#finish }) }]);
  }

  #chunk(choices: ChatCompletionChunk["choices"]): ChatCompletionChunk {
    const model = this.#model || this.#context.model;
    return { id: this.#id, object: "chat.completion.chunk", created: this.#created, model, choices };
  }

  /** Some servers list bare addresses instead of annotations, and repeat the list in every event. */
  #noteSources(annotations: unknown, citations: unknown): void {
    const cited = listOf(annotations).map((annotation) => fieldsOf(annotation.url_citation));
    const listed: Fields[] = Array.isArray(citations) ? citations.map((url: unknown) => ({ url })) : [];
    for (const { url, title, content } of [...cited, ...listed]) {
      const source = sourceOf({ url, title, text: content });
      if (source.url) this.#sources.set(JSON.stringify(source), source);
    }
  }
}

/** Gateways pass on the words of the vendor behind them. */
function finishReason(raw: string): FinishReason {
  if (/^(?:|stop|stop_sequence|end_turn|eos|eos_token|complete)$/i.test(raw)) return "stop";
  if (/^(?:tool_calls?|tool_use|function_call)$/i.test(raw)) return "tool_calls";
  if (/^(?:length|max_tokens|model_length|model_context_window_exceeded)$/i.test(raw)) return "length";
  return /^(?:content_filter|safety|sensitive|refusal|recitation|guardrail)/i.test(raw) ? "content_filter" : "other";
}
