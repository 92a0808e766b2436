import {
  addUsage,
  type ChatCompletionChunk,
  type FinishReason,
  hashOf,
  isObject,
  type JsonObject,
  type MessageDelta,
  type Source,
  type Usage,
} from "../../core/index.js";
import { toolCall } from "../completion.js";
import {
  countOf,
  type Fields,
  fieldsOf,
  listOf,
  type NameMap,
  progress,
  stringOf,
  unreadable,
} from "../remote/index.js";
import { Layout } from "./layout.js";
import { sourcesIn } from "./sources.js";
import type { Target } from "./target.js";
import { Unfencer } from "./unfencer.js";

export interface ReplyContext {
  readonly target: Target;
  readonly names: NameMap;
  /** The ids of the calls in the history. */
  readonly takenIds: readonly string[];
  /** Whether JSON was asked for in the prompt alone, so that it may come in a code fence. */
  readonly unfence: boolean;
}

/**
 * Turns what Gemini sends for one reply into chunks. A whole reply is read as a stream of one event, so `chat` and
 * `stream` cannot disagree.
 */
export class ReplyReader {
  readonly #context: ReplyContext;
  readonly #layout = new Layout();
  readonly #unfencer: Unfencer;
  readonly #takenIds: Set<string>;
  readonly #sources = new Map<string, Source>();
  #id = "";
  #model = "";
  #created = 0;
  #calls = 0;
  #usage: Usage | undefined;
  #finish: { readonly reason: FinishReason; readonly raw: string } | undefined;

  constructor(context: ReplyContext) {
    this.#context = context;
    this.#unfencer = new Unfencer(context.unfence);
    this.#takenIds = new Set(context.takenIds);
  }

  *read(event: Fields, whole: boolean): Iterable<ChatCompletionChunk> {
    this.#id ||= stringOf(event.responseId);
    this.#model ||= stringOf(event.modelVersion);
    this.#created ||= Math.floor(Date.parse(stringOf(event.createTime)) / 1000) || 0;
    this.#usage = readUsage(fieldsOf(event.usageMetadata)) ?? this.#usage;
    yield progress(this.#usage);

    const candidate = listOf(event.candidates).find(({ index }) => !index);
    const blocked = reasonIn(fieldsOf(event.promptFeedback).blockReason);
    const raw = reasonIn(candidate?.finishReason);
    if (blocked) this.#finish = { reason: "content_filter", raw: blocked };
    else if (whole && !candidate) throw unreadable("it has no candidates");
    // A gateway may close with a STOP of its own, which must not hide that the answer was cut.
    else if ((raw || whole) && (this.#finish?.reason ?? "stop") === "stop") {
      this.#finish = { reason: finishReason(raw), raw };
    }

    for (const source of sourcesIn(candidate ?? {})) this.#sources.set(JSON.stringify(source), source);
    for (const part of listOf(fieldsOf(candidate?.content).parts)) {
      const delta = this.#readPart(part);
      if (delta) yield this.#chunk({ index: 0, delta, finish_reason: null });
    }
  }

  /** The finish chunk as it stands, if Gemini has finished. Usage and sources may still follow the reason. */
  *end(): Iterable<ChatCompletionChunk> {
    if (!this.#finish) return;
    const content = this.#unfencer.end();
    const layout = this.#layout.copy();
    layout.addText("text", content, "");
    const data = layout.toData(this.#context.target.vertex);
    const delta = {
      ...(content && { content }),
      ...(this.#sources.size > 0 && { sources: [...this.#sources.values()] }),
      ...(data && { provider_data: data }),
    };
    const { reason, raw } = this.#finish;
    const finish_reason = reason === "stop" && this.#calls > 0 ? "tool_calls" : reason;
    yield this.#chunk({ index: 0, delta, finish_reason, ...(raw && { raw_finish_reason: raw }) });
  }

  #readPart({ thoughtSignature, ...part }: Fields): MessageDelta | undefined {
    const signature = stringOf(thoughtSignature);
    if (isObject(part.functionCall)) return this.#readCall(part.functionCall, signature);
    if (typeof part.text !== "string" && Object.keys(part).some((key) => key !== "thought")) {
      // What Google ran or drew itself. The model needs it back, but it is no part of the answer's text.
      this.#layout.add({ kind: "other", part: part as JsonObject }, signature);
      return undefined;
    }
    const text = part.thought ? stringOf(part.text) : this.#unfencer.add(stringOf(part.text));
    this.#layout.addText(part.thought ? "thought" : "text", text, signature);
    if (!text) return undefined;
    return part.thought ? { reasoning: text } : { content: text };
  }

  #readCall(call: Fields, signature: string): MessageDelta {
    if (call.willContinue || call.partialArgs) {
      const text = "a tool call came in pieces, so turn off streamFunctionCallArguments";
      throw unreadable(text);
    }
    const name = this.#context.names.fromWire(stringOf(call.name));
    const given = stringOf(call.id).trim();
    // Made from the history and the call alone, so that every way of asking gives the same one.
    const seed = `${this.#takenIds.size} ${name} ${JSON.stringify(call.args)}`;
    let id = given;
    for (let attempt = 0; !id || this.#takenIds.has(id); attempt++) id = `c${hashOf(`${attempt} ${seed}`).hex(8)}`;
    this.#takenIds.add(id);
    this.#layout.add({ kind: "call", name, ...(given && this.#context.target.vertex && { id: given }) }, signature);
    return { tool_calls: [{ index: this.#calls++, ...toolCall(id, name, call.args) }] };
  }

  #chunk(choice: ChatCompletionChunk["choices"][number]): ChatCompletionChunk {
    const envelope = { id: this.#id, created: this.#created, model: this.#model || this.#context.target.model };
    const usage = this.#usage;
    return { ...envelope, object: "chat.completion.chunk", choices: [choice], ...(usage && { usage }) };
  }
}

const reasonIn = (value: unknown) => (stringOf(value).endsWith("_UNSPECIFIED") ? "" : stringOf(value));

function finishReason(raw: string): FinishReason {
  if (raw === "STOP" || raw === "") return "stop";
  if (raw === "MAX_TOKENS" || raw === "CONTINUATION") return "length";
  return /^(?:(?:IMAGE_)?(?:SAFETY|RECITATION|PROHIBITED_CONTENT)|BLOCKLIST|SPII|MODEL_ARMOR)$/.test(raw)
    ? "content_filter"
    : "other";
}

/** Vertex puts a `usageMetadata` with no counts on every event but the last. */
function readUsage(usage: Fields): Usage | undefined {
  const reasoning_tokens = countOf(usage.thoughtsTokenCount);
  const counted = addUsage(
    {
      prompt_tokens: countOf(usage.promptTokenCount) + countOf(usage.toolUsePromptTokenCount),
      completion_tokens: countOf(usage.candidatesTokenCount) + reasoning_tokens,
      total_tokens: countOf(usage.totalTokenCount),
      prompt_tokens_details: { cached_tokens: countOf(usage.cachedContentTokenCount) },
      completion_tokens_details: { reasoning_tokens },
    },
    {},
  );
  return counted.total_tokens > 0 ? counted : undefined;
}
