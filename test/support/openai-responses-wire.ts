import { createHash } from "node:crypto";
import type { Served } from "./loopback.js";
import type { WireSchema } from "./openai-wire.js";

// These shapes are written from the types of the openai package. They are not recorded traffic.

export interface Part {
  readonly type: string;
  readonly text?: string;
  readonly refusal?: string;
  readonly [field: string]: unknown;
}

export interface Item {
  readonly type?: string;
  readonly id?: string;
  readonly role?: string;
  readonly content?: string | readonly Part[];
  readonly output?: string | readonly Part[];
  readonly summary?: readonly Part[];
  readonly call_id?: string;
  readonly name?: string;
  readonly arguments?: string;
  readonly [field: string]: unknown;
}

export interface ResponsesRequest {
  readonly model: string;
  readonly input: readonly Item[];
  readonly tools?: readonly {
    readonly type: string;
    readonly name?: string;
    readonly parameters?: WireSchema;
    readonly strict?: boolean;
  }[];
  readonly tool_choice?: string | { readonly type: string; readonly name?: string };
  readonly text?: {
    readonly format?: {
      readonly type: string;
      readonly name?: string;
      readonly schema?: WireSchema;
      readonly strict?: boolean;
    };
  };
  readonly include?: readonly string[];
  readonly stream?: boolean;
  readonly [field: string]: unknown;
}

/** Stands in for encryption: any change to the id or the summary gives another value. */
export const seal = ({ id, summary }: Item): string =>
  createHash("sha256")
    .update(JSON.stringify([id, summary]))
    .digest("base64");

export function reasoningItem(id: string, ...texts: string[]): Item {
  const item = { type: "reasoning", id, summary: texts.map((text) => ({ type: "summary_text", text })) };
  return { ...item, encrypted_content: seal(item) };
}

export function messageItem(id: string, text: string, rest: object = {}, annotations: object[] = []): Item {
  const content = [{ type: "output_text", text, annotations }];
  return { type: "message", id, role: "assistant", status: "completed", content, ...rest };
}

export function callItem(key: string, name: string, args = "{}"): Item {
  return { type: "function_call", id: `fc_${key}`, call_id: `call_${key}`, name, arguments: args };
}

export const partsOf = (content: Item["content"]): readonly Part[] => (typeof content === "object" ? content : []);

export function responseOf(output: readonly Item[], rest: object = {}) {
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  const head = { id: "resp_1", object: "response", created_at: 1, model: "test-model-1" };
  return { ...head, status: "completed", error: null, output, usage, ...rest };
}

export interface ResponseEvent {
  readonly type: string;
  readonly [field: string]: unknown;
}

export function eventsOf(response: ReturnType<typeof responseOf>): ResponseEvent[] {
  const created = { ...response, status: "in_progress", error: null, output: [], usage: null };
  return [
    { type: "response.created", response: created },
    ...response.output.flatMap((item, output_index) => itemEvents(item).map((event) => ({ ...event, output_index }))),
    { type: `response.${response.status}`, response },
  ];
}

function itemEvents(item: Item): ResponseEvent[] {
  const deltas = (kind: string, text = "", place: object = {}) =>
    (text.match(/.{1,4}/gsu) ?? []).map((delta) => ({
      type: `response.${kind}.delta`,
      item_id: item.id,
      ...place,
      delta,
    }));
  const blank = {
    ...(item.content && { content: [] }),
    ...(item.summary && { summary: [], encrypted_content: "unfinished" }),
    ...(item.arguments && { arguments: "" }),
  };
  return [
    { type: "response.output_item.added", item: { ...item, ...blank } },
    ...partsOf(item.summary).flatMap(({ text }, summary_index) =>
      deltas("reasoning_summary_text", text, { summary_index }),
    ),
    ...partsOf(item.content).flatMap((part, content_index) =>
      deltas(part.type, part.text ?? part.refusal, { content_index }),
    ),
    ...deltas("function_call_arguments", item.arguments),
    { type: "response.output_item.done", item },
  ];
}

/** This API names its events, and sends no `[DONE]`. */
export function eventStream(events: readonly ResponseEvent[]): Served {
  const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  return { headers: { "content-type": "text/event-stream" }, bodyText: lines.join("") };
}

/** Streamed or not, as the request asks. */
export function respond({ stream }: ResponsesRequest, output: readonly Item[], rest: object = {}): Served {
  const response = responseOf(output, rest);
  return stream ? eventStream(eventsOf(response)) : { body: response };
}
