import { type AssistantMessage, type ChatMessage, type ContentPart, textOf } from "../../core/index.js";
import { argumentsOf, callIds, type Failure, type Fields, type NameMap, NO_REPLY } from "../remote/index.js";
import { carriedBy } from "./carried.js";
import { type CallContext, wellFormed } from "./messages.js";
import { restoreItems } from "./responses-items.js";

/** A history as the items of a Responses request. */
export function toInput(messages: readonly ChatMessage[], context: CallContext): Fields[] {
  const ids = callIds(messages, (id) => /^[\w-]{1,64}$/.test(id));
  return messages.flatMap((message): Fields[] => {
    if (message.role === "assistant") return assistantItems(message, ids, context);
    const content = toContent(wellFormed(message.content));
    if (message.role !== "tool") return [{ role: message.role, content }];
    return [{ type: "function_call_output", call_id: ids.toWire(message.tool_call_id), output: content }];
  });
}

function assistantItems(message: AssistantMessage, ids: NameMap, { origin, dialect, names }: CallContext): Fields[] {
  const calls = (message.tool_calls ?? []).map((call) => ({
    type: "function_call",
    call_id: ids.toWire(call.id),
    name: names.toWire(call.function.name),
    arguments: argumentsOf(call).text.toWellFormed(),
  }));
  const text = textOf(message.content) || message.refusal || (calls.length > 0 ? "" : NO_REPLY);
  return restoreItems(dialect.returnReasoning === "never" ? {} : carriedBy(message, origin), text, calls);
}

function toContent(content: string | readonly ContentPart[]): string | Fields[] {
  if (typeof content === "string" || content.every((part) => part.type === "text")) return textOf(content);
  return content.map((part) =>
    part.type === "text"
      ? { type: "input_text", text: part.text }
      : { type: "input_image", image_url: part.image_url.url, detail: part.image_url.detail ?? "auto" },
  );
}

const REFUSED_ITEMS =
  /invalid_encrypted_content|could not be (?:verified|decrypted)|item with id .* not found|provided without its required|duplicate item found/i;

/** Reasoning that was encrypted for another account, say, or an item that the server would have had to store. */
export function refusesItems({ status, code, text }: Failure): boolean {
  return (status === 400 || status === 404) && REFUSED_ITEMS.test(`${code} ${text}`);
}
