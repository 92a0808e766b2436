import {
  addUsage,
  type ChatCompletionChunk,
  type FinishReason,
  type MessageDelta,
  type Source,
  type ToolCallDelta,
  type Usage,
} from "../../core/index.js";
import {
  countOf,
  type Fields,
  fieldsOf,
  listOf,
  type NameMap,
  progress,
  sourceOf,
  stringOf,
  unreadable,
  VendorFailure,
} from "../remote/index.js";
import type { Carried } from "./messages.js";

interface Call {
  readonly index: number;
  /** The start of the arguments, kept back while it may yet be "null", which means that there are none. */
  held: string | undefined;
}

/** Turns one reply into chunks. A whole reply is read as the events that would have streamed it. */
export class ReplyReader {
  readonly #model: string;
  readonly #names: NameMap;
  readonly #created = Math.floor(Date.now() / 1000);
  readonly #calls = new Map<unknown, Call>();
  readonly #sources = new Map<string, Source>();
  #count = 0;
  #id = "";
  #thinking = "";
  #plan = "";

  constructor(model: string, names: NameMap) {
    this.#model = model;
    this.#names = names;
  }

  *readWhole({ id, message, ...end }: Fields): Iterable<ChatCompletionChunk> {
    const { content, toolPlan, toolCalls, citations } = fieldsOf(message);
    const event = (type: string, piece: Fields, index?: number) => ({ type, index, delta: { message: piece } });
    const events = [
      { type: "message-start", id },
      event("tool-plan-delta", { toolPlan }),
      ...listOf(content).map((block) => event("content-start", { content: block })),
      ...listOf(toolCalls).map((call, index) => event("tool-call-start", { toolCalls: call }, index)),
      ...listOf(citations).map((citation) => event("citation-start", { citations: citation })),
      { type: "message-end", delta: end },
    ];
    for (const each of events) yield* this.readEvent(each);
  }

  *readEvent({ type, id, index, delta }: Fields): Iterable<ChatCompletionChunk> {
    this.#id ||= stringOf(id);
    if (type === "message-end") return yield* this.#end(fieldsOf(delta));
    const { content, toolPlan, toolCalls, citations } = fieldsOf(fieldsOf(delta).message);
    const text = stringOf(fieldsOf(content).text);
    const thinking = stringOf(fieldsOf(content).thinking);
    this.#thinking += thinking;
    this.#plan += stringOf(toolPlan);
    const reasoning = thinking + stringOf(toolPlan);
    if (reasoning) yield this.#chunk({ reasoning });
    if (text) yield this.#chunk({ content: text });
    if (type === "citation-start") this.#cite(fieldsOf(citations));
    if (type !== "tool-call-start" && type !== "tool-call-delta") return;
    const piece = this.#readCall(fieldsOf(toolCalls), index, type === "tool-call-start");
    if (piece) yield this.#chunk({ tool_calls: [piece] });
  }

  #readCall(piece: Fields, wireIndex: unknown, starts: boolean): ToolCallDelta | undefined {
    if (starts) this.#calls.set(wireIndex, { index: this.#count++, held: "" });
    const call = this.#calls.get(wireIndex);
    if (!call) throw unreadable("it has arguments for a call that never began");
    const { name, arguments: given } = fieldsOf(piece.function);
    let text = typeof given === "string" ? given : JSON.stringify(given ?? undefined) || "";
    if (call.held !== undefined) {
      text = call.held + text;
      call.held = "null".startsWith(text.trim()) ? text : undefined;
      if (call.held !== undefined) text = "";
    }
    const { index } = call;
    if (!starts) return text ? { index, function: { arguments: text } } : undefined;
    const start = { name: this.#names.fromWire(stringOf(name)), arguments: text };
    return { index, id: stringOf(piece.id), type: "function", function: start };
  }

  #cite({ text, sources }: Fields): void {
    for (const { id, document, toolOutput } of listOf(sources)) {
      const { url, title } = fieldsOf(document ?? toolOutput);
      const source = sourceOf({ url, title, id, text });
      this.#sources.set(JSON.stringify(source), source);
    }
  }

  *#end({ finishReason, error, usage }: Fields): Iterable<ChatCompletionChunk> {
    const raw = stringOf(finishReason);
    const reason = readFinish(raw, this.#count > 0);
    yield progress(readUsage(fieldsOf(usage)));
    // Cohere reports a failed generation as one more way to finish.
    if (raw === "ERROR" || raw === "TIMEOUT" || (error && reason === "other")) {
      throw new VendorFailure({ code: raw, text: stringOf(error) || `the generation ended with ${raw}` });
    }
    if (!raw) return;
    for (const { index, held = "" } of this.#calls.values()) {
      if (["", "null"].includes(held.trim())) continue;
      yield this.#chunk({ tool_calls: [{ index, function: { arguments: held } }] });
    }
    const carried: Carried = {
      ...(this.#plan && { tool_plan: this.#plan }),
      ...(this.#thinking && { thinking: this.#thinking }),
    };
    // Reasoning is of use to the model only while it is calling tools.
    const carries = this.#count > 0 && Object.keys(carried).length > 0;
    const delta = {
      ...(this.#sources.size > 0 && { sources: [...this.#sources.values()] }),
      ...(carries && { provider_data: { cohere: { model: this.#model, ...carried } } }),
    };
    const choices = [{ index: 0, delta, finish_reason: reason, raw_finish_reason: raw }];
    yield { ...this.#chunk(delta), choices, usage: readUsage(fieldsOf(usage)) };
  }

  #chunk(delta: MessageDelta): ChatCompletionChunk {
    const choices = [{ index: 0, delta, finish_reason: null }];
    return { id: this.#id, object: "chat.completion.chunk", created: this.#created, model: this.#model, choices };
  }
}

function readFinish(raw: string, called: boolean): FinishReason {
  if (["COMPLETE", "STOP_SEQUENCE", "TOOL_CALL"].includes(raw)) return called ? "tool_calls" : "stop";
  if (raw === "MAX_TOKENS" || raw === "ERROR_LIMIT") return "length";
  return raw === "ERROR_TOXIC" ? "content_filter" : "other";
}

/** `tokens` is what the model read and wrote. `billedUnits` leaves out Cohere's own prompt, which `cachedTokens` counts. */
function readUsage({ tokens, billedUnits, cachedTokens }: Fields): Usage | undefined {
  const counted = [tokens, billedUnits].map(fieldsOf).find((each) => (each.inputTokens ?? each.outputTokens) != null);
  if (!counted) return undefined;
  const prompt_tokens = countOf(counted.inputTokens);
  const usage = {
    prompt_tokens,
    completion_tokens: countOf(counted.outputTokens),
    prompt_tokens_details: { cached_tokens: Math.min(countOf(cachedTokens), prompt_tokens) },
    // The SDK does not know this field, and so leaves its name as it is.
    completion_tokens_details: { reasoning_tokens: countOf(counted.reasoningTokens ?? counted.reasoning_tokens) },
  };
  return addUsage(usage, {});
}
