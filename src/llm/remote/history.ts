import {
  type ChatMessage,
  type ContentPart,
  isObject,
  type JsonObject,
  parseJson,
  type ToolCall,
  textOf,
} from "../../core/index.js";

/** Stands in for an empty assistant message: vendors refuse one, and some need turns to alternate. */
export const NO_REPLY = "(no reply)";

/** Follows a last message of the model's own, which vendors would refuse or take as one to complete. */
export const CONTINUE = "(continue)";

export function callsIn(messages: readonly ChatMessage[]): ToolCall[] {
  return messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
}

/**
 * The arguments of a past call as an object, and as its JSON. Vendors refuse anything else in a history, so broken
 * text is wrapped: the model can still see what it wrote.
 */
export function argumentsOf({ function: call }: ToolCall): { readonly value: JsonObject; readonly text: string } {
  const parsed = call.arguments?.trim() ? parseJson(call.arguments) : null;
  if (isObject(parsed)) return { value: parsed as JsonObject, text: call.arguments };
  const value = parsed === null ? {} : { invalid_arguments: call.arguments };
  return { value, text: JSON.stringify(value) };
}

/**
 * For a wire whose tool results hold only text. The images go in one user message after the whole group of results,
 * because nothing may come between the results of one turn.
 */
export function moveToolImages(messages: readonly ChatMessage[]): ChatMessage[] {
  const moved: ChatMessage[] = [];
  let parts: ContentPart[] = [];
  let groups = 0;
  for (const [index, message] of messages.entries()) {
    if (message.role !== "tool" || typeof message.content === "string") moved.push(message);
    else {
      const images = message.content.filter((part) => part.type === "image_url");
      // Not named by the call's id, which a model never sees on most wires.
      const label = images.length > 0 ? `Attachment ${++groups}` : undefined;
      if (label) parts.push({ type: "text", text: `${label}, from a tool result above:` }, ...images);
      const lines = [textOf(message.content), label && `[${label} is in the next user message.]`];
      moved.push({ ...message, content: lines.filter(Boolean).join("\n") });
    }
    if (parts.length === 0 || messages[index + 1]?.role === "tool") continue;
    moved.push({ role: "user", content: parts });
    parts = [];
  }
  return moved;
}

export const isMistralModel = (model: string): boolean => /(?:mi[sx]|code?s|devs|magis|minis|pix)tral/i.test(model);

/** For Mistral's models, which refuse a user message straight after a tool's result. */
export function replyAfterResults(messages: readonly ChatMessage[]): ChatMessage[] {
  return messages.flatMap((message, index): ChatMessage[] =>
    message.role === "user" && messages[index - 1]?.role === "tool"
      ? [{ role: "assistant", content: NO_REPLY }, message]
      : [message],
  );
}

/** Joins the first system message, since some chat templates take only one. */
export function withInstruction(messages: readonly ChatMessage[], instruction?: string): readonly ChatMessage[] {
  if (!instruction) return messages;
  const [first, ...rest] = messages;
  return first?.role === "system"
    ? [{ role: "system", content: `${first.content}\n\n${instruction}` }, ...rest]
    : [{ role: "system", content: instruction }, ...messages];
}
