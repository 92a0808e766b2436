import { type AssistantMessage, type ChatMessage, type ContentPart, textOf } from "../../core/index.js";
import {
  argumentsOf,
  CONTINUE,
  callIds,
  moveToolImages,
  type NameMap,
  NO_REPLY,
  replyAfterResults,
} from "../remote/index.js";
import { type Carried, carriedBy } from "./carried.js";
import type { Dialect } from "./dialect.js";

/** What the request and the reply of one call both need to know. */
export interface CallContext {
  readonly model: string;
  readonly origin: string;
  readonly dialect: Dialect;
  readonly names: NameMap;
}

/** Gemini takes this in place of the signature of a call that it did not make. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

export const acceptsCallId = (id: string, { shortCallIds }: Dialect): boolean =>
  (shortCallIds ? /^[a-z\d]{9}$/i : /^[\w-]{1,40}$/).test(id);

/** Each message is built afresh from the fields that the wire has, because some servers refuse any other. */
export function toWireMessages(messages: readonly ChatMessage[], context: CallContext): object[] {
  const { origin, names } = context;
  const carried = messages.flatMap((message) => (message.role === "assistant" ? [carriedBy(message, origin)] : []));
  const ownIds = new Set(carried.flatMap((each) => each.call_ids ?? []));
  const ids = callIds(messages, (id) => ownIds.has(id) || acceptsCallId(id, context.dialect));
  const dialect = withEvidence(context.dialect, carried);

  const moved = moveToolImages(messages);
  return (dialect.strictTurns ? inStrictTurns(moved) : moved).map((message) => {
    if (message.role === "assistant") return assistant(message, carriedBy(message, origin), dialect, names, ids);
    const content = wellFormed(message.content);
    if (message.role !== "tool") return { role: message.role, content };
    return { role: "tool", tool_call_id: ids.toWire(message.tool_call_id), content };
  });
}

function inStrictTurns(messages: readonly ChatMessage[]): ChatMessage[] {
  const turns = replyAfterResults(messages);
  return turns.at(-1)?.role === "assistant" ? [...turns, { role: "user", content: CONTINUE }] : turns;
}

/** A server that gave `reasoning_content` or signatures in this conversation may want them on every call in it. */
function withEvidence(dialect: Dialect, carried: readonly Carried[]): Dialect {
  const reasons = dialect.returnReasoning === "own" && carried.some((c) => c.reasoning_field === "reasoning_content");
  const signs = carried.some((each) => each.call_extras?.some((extra) => extra?.google));
  return { ...dialect, ...(reasons && { returnReasoning: "required" }), ...(signs && { signedCalls: true }) };
}

function assistant(message: AssistantMessage, carried: Carried, dialect: Dialect, names: NameMap, ids: NameMap) {
  const calls = message.tool_calls?.map((call, index) => {
    const extra = carried.call_extras?.[index] ?? (dialect.signedCalls && index === 0 ? UNSIGNED : undefined);
    return {
      id: ids.toWire(call.id),
      type: "function",
      function: { name: names.toWire(call.function.name), arguments: argumentsOf(call).text.toWellFormed() },
      ...(extra && { extra_content: extra }),
    };
  });
  const calling = calls !== undefined && calls.length > 0;
  const text = (textOf(message.content) || message.refusal)?.toWellFormed() || (calling ? null : NO_REPLY);
  return {
    role: "assistant",
    content: text,
    ...(calling && { tool_calls: calls }),
    ...(carried.extra_content && { extra_content: carried.extra_content }),
    ...(dialect.returnReasoning === "required" && calling && { reasoning_content: "" }),
    ...(dialect.returnReasoning !== "never" && reasoningFields(message.reasoning, carried, text, calling)),
  };
}

function reasoningFields(reasoning: string | undefined, carried: Carried, text: string | null, calling: boolean) {
  if (carried.reasoning_details) return { reasoning_details: carried.reasoning_details };
  if (!reasoning) return undefined;
  switch (carried.reasoning_field) {
    case "reasoning_content":
      return { reasoning_content: reasoning };
    case "reasoning":
      // Servers that use this field have no use for it once the turn is over.
      return calling ? { reasoning } : undefined;
    case "thinking": {
      const thinking = { type: "thinking", thinking: [{ type: "text", text: reasoning }] };
      return { content: text ? [thinking, { type: "text", text }] : [thinking] };
    }
    default:
      return undefined;
  }
}

/** Text that was cut in the middle of an emoji gets the whole request refused. */
export function wellFormed(content: string | readonly ContentPart[]): string | ContentPart[] {
  if (typeof content === "string") return content.toWellFormed();
  return content.map((part) => (part.type === "text" ? { ...part, text: part.text.toWellFormed() } : part));
}
