import { type ChatCompletionChunk, type MessageDelta, parseJson, type Source } from "../../core/index.js";
import {
  type Fields,
  fieldsOf,
  listOf,
  type NameMap,
  progress,
  sourceOf,
  stringOf,
  VendorFailure,
} from "../remote/index.js";
import { carry, fitsCallId, isOurCall, type Part } from "./carried.js";
import { streamFailure } from "./failure.js";
import { readFinish, readUsage } from "./finish.js";
import type { AiSdkModel } from "./options.js";

/** Anthropic's package opens a stream with this custom part. It is about the stream, and no part of the message. */
const STREAM_NOTE = "anthropic.message_start";

/** Turns the parts of one reply into chunks. A whole result is read as the parts that would have streamed it. */
export class ReplyReader {
  readonly #model: AiSdkModel;
  readonly #names: NameMap;
  /** In the order in which they began. */
  readonly #parts: Part[] = [];
  readonly #open = new Map<string, Part>();
  readonly #sources = new Map<string, Source>();
  readonly #callIds: string[] = [];
  #content = "";
  #response: Fields = { timestamp: new Date() };
  #finish: Fields | undefined;
  #awaitsApproval = false;

  constructor(model: AiSdkModel, names: NameMap) {
    this.#model = model;
    this.#names = names;
  }

  *readWhole(result: Fields): Iterable<ChatCompletionChunk> {
    yield* this.read({ ...fieldsOf(result.response), type: "response-metadata" });
    for (const part of listOf(result.content)) {
      if (part.type !== "text" && part.type !== "reasoning") yield* this.read(part);
      else yield* this.read({ ...part, type: `${part.type}-end`, delta: part.text });
    }
    yield* this.read({ ...result, type: "finish" });
    yield* this.end(false);
  }

  *read(part: Fields): Iterable<ChatCompletionChunk> {
    const [, kind] = /^(text|reasoning)-(?:start|delta|end)$/.exec(stringOf(part.type)) ?? [];
    if (kind) return yield* this.#readText(kind, part);
    const { type, providerMetadata: providerOptions } = part;
    if (type === "error") throw new VendorFailure(streamFailure(part.error));
    if (type === "finish") {
      this.#finish = part;
      yield progress(readUsage(part, this.#model));
    } else if (type === "response-metadata") this.#response = { ...this.#response, ...present(part) };
    else if (type === "source") this.#cite(part);
    else if (type === "tool-call") yield* this.#readCall(part);
    // The pieces need not add up to the final input, so a call is given whole. They only show that the model is at work.
    else if (type === "tool-input-delta") yield this.#chunk({});
    else if (type === "tool-result" && !part.preliminary) {
      const output = { type: part.isError ? "error-json" : "json", value: part.result };
      this.#parts.push({ type, toolCallId: part.toolCallId, toolName: part.toolName, output, providerOptions });
    } else if (type === "custom" && part.kind !== STREAM_NOTE)
      this.#parts.push({ type, kind: part.kind, providerOptions });
    else if (type === "tool-approval-request") this.#awaitsApproval = true;
  }

  /** The finish chunk, if the model finished. */
  *end(streamed: boolean): Iterable<ChatCompletionChunk> {
    const finish = this.#finish && readFinish(this.#finish.finishReason, this.#callIds.length > 0, streamed);
    if (!finish) return;
    const parts = this.#parts.filter((part) => part.providerOptions || (part.length !== 0 && part.text !== ""));
    const plain = (part: Part) => !part.providerOptions && (part.type === "text" || isOurCall(part));
    // An id that would be refitted may be where the vendor keeps its state.
    const carries = !parts.every(plain) || !this.#callIds.every((id) => fitsCallId(id, this.#model));
    const delta = {
      ...(this.#sources.size > 0 && { sources: [...this.#sources.values()] }),
      ...(carries && { provider_data: carry(this.#model, parts, this.#content) }),
    };
    const waiting = { finish_reason: "other", raw_finish_reason: "tool-approval-request" } as const;
    const choices = [{ index: 0, delta, ...(this.#awaitsApproval ? waiting : finish) }];
    yield { ...this.#chunk(delta), choices, usage: readUsage(fieldsOf(this.#finish), this.#model) };
  }

  *#readText(kind: string, { type, id, delta, providerMetadata, citations }: Fields): Iterable<ChatCompletionChunk> {
    const key = `${kind} ${id}`;
    let part = this.#open.get(key);
    if (!part || type === `${kind}-start`) {
      part = kind === "text" ? { type: kind, length: 0 } : { type: kind, text: "" };
      this.#parts.push(part);
      this.#open.set(key, part);
    }
    if (type === `${kind}-end`) this.#open.delete(key);
    // The last metadata of a part is all of it, as the AI SDK itself reads it.
    if (providerMetadata) part.providerOptions = providerMetadata;
    for (const { source, citedText } of listOf(citations)) this.#cite(fieldsOf(source), citedText);
    const text = stringOf(delta);
    if (!text) return;
    if (kind === "text") {
      part.length = Number(part.length) + text.length;
      this.#content += text;
    } else part.text += text;
    yield this.#chunk(kind === "text" ? { content: text } : { reasoning: text });
  }

  *#readCall(call: Fields): Iterable<ChatCompletionChunk> {
    const { type, toolCallId, toolName, input, providerExecuted, providerMetadata: providerOptions } = call;
    const text = typeof input === "string" ? input : JSON.stringify(input ?? {});
    if (providerExecuted) {
      this.#parts.push({ type, toolCallId, toolName, input: parseJson(text) ?? {}, providerExecuted, providerOptions });
      return;
    }
    this.#parts.push({ type, providerOptions });
    const id = stringOf(toolCallId);
    const index = this.#callIds.push(id) - 1;
    const given = { name: this.#names.fromWire(stringOf(toolName)), arguments: text.trim() === "null" ? "" : text };
    yield this.#chunk({ tool_calls: [{ index, id, type: "function", function: given }] });
  }

  #cite({ id, url, title, providerMetadata }: Fields, citedText?: unknown): void {
    const text =
      citedText ?? listOf(Object.values(fieldsOf(providerMetadata))).find((each) => each.citedText)?.citedText;
    const source = sourceOf({ url, title, text });
    // Most packages make up a new id each time that a source is cited.
    const key = JSON.stringify(source);
    if (!this.#sources.has(key)) this.#sources.set(key, url ? source : { ...source, id: stringOf(id) });
  }

  #chunk(delta: MessageDelta): ChatCompletionChunk {
    const { id, timestamp, modelId } = this.#response;
    return {
      id: stringOf(id),
      object: "chat.completion.chunk",
      created: Math.floor(new Date(timestamp as Date).getTime() / 1000) || 0,
      model: stringOf(modelId) || this.#model.modelId,
      choices: [{ index: 0, delta, finish_reason: null }],
    };
  }
}

function present<Value extends Fields>(fields: Value): Partial<Value> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as Partial<Value>;
}
