import { type AssistantMessage, type ChatMessage, type ContentPart, SpineError } from "../../core/index.js";
import { argumentsOf, CONTINUE, callIds, type NameMap, NO_REPLY } from "../remote/index.js";
import { addTurn, type Block, isServerCall, isThinking, type Turn, textBlocks } from "./blocks.js";
import { carriedBy, restore } from "./carried.js";

/** The first bytes of each format that Claude reads, in base64. */
const IMAGE_TYPES = { "/9j/": "image/jpeg", iVBOR: "image/png", R0lGOD: "image/gif", UklGR: "image/webp" };

/** Everything but the system messages, as turns that alternate and that start and end with the user's. */
export function toTurns(messages: readonly ChatMessage[], names: NameMap): Turn[] {
  const ids = callIds(messages, (id) => /^[\w-]+$/.test(id));
  const abandoned = abandonedCalls(messages);
  const assistant = (message: AssistantMessage): Block[] => {
    const calls = (message.tool_calls ?? []).map((call) => ({
      type: "tool_use",
      id: ids.toWire(call.id),
      name: names.toWire(call.function.name),
      input: argumentsOf(call).value,
    }));
    const blocks = restore(message, calls).filter((block) => !abandoned.has(block.id));
    // A message may be neither empty nor end in thinking.
    const last = blocks.at(-1);
    return last && !isThinking(last) ? blocks : [...blocks, ...textBlocks(NO_REPLY)];
  };

  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      if (turns.length === 0) addTurn(turns, "user", textBlocks("(start of the conversation)"));
      addTurn(turns, "assistant", assistant(message));
    } else if (message.role === "user") {
      const content = toBlocks(message.content);
      addTurn(turns, "user", content.length > 0 ? content : textBlocks("(empty message)"));
    } else if (message.role === "tool") {
      const given = toBlocks(message.content);
      // A result may be empty, unless it is an error.
      const content = given.length === 0 && message.is_error ? textBlocks("The tool failed.") : given;
      const result = { type: "tool_result", tool_use_id: ids.toWire(message.tool_call_id) };
      addTurn(turns, "user", [
        { ...result, ...(content.length > 0 && { content }), ...(message.is_error && { is_error: true }) },
      ]);
    }
  }

  // Claude would take a last message of its own as one to complete, which its newer models refuse to do.
  const last = messages.findLast(({ role }) => role !== "system");
  const answered = last?.role === "assistant" && !carriedBy(last).paused;
  if (answered || (!last && messages.length > 0)) addTurn(turns, "user", textBlocks(CONTINUE));
  return turns;
}

/** Calls of the server's own that had no result when the user spoke again. The API refuses a history with one. */
function abandonedCalls(messages: readonly ChatMessage[]): Set<string | undefined> {
  const open = new Set<string | undefined>();
  const lastUser = messages.findLastIndex(({ role }) => role === "user");
  for (const [at, message] of messages.entries()) {
    if (message.role !== "assistant") continue;
    for (const block of carriedBy(message).blocks ?? []) {
      if (isServerCall(block) && block.id && at < lastUser) open.add(block.id);
      else open.delete(block.tool_use_id);
    }
  }
  return open;
}

function toBlocks(content: string | readonly ContentPart[]): Block[] {
  if (typeof content === "string") return textBlocks(content);
  return content.flatMap((part) => (part.type === "text" ? textBlocks(part.text) : image(part.image_url.url)));
}

function image(url: string): Block {
  if (!/^data:/i.test(url)) return { type: "image", source: { type: "url", url } };
  const [head = "", stated = ""] = /^data:([^;,]*)[^,]*;base64,/i.exec(url) ?? [];
  const data = url.slice(head.length);
  // The bytes decide, since the API refuses a type that does not match them.
  const found = Object.entries(IMAGE_TYPES).find(([start]) => data.startsWith(start))?.[1];
  const type = found ?? stated.toLowerCase().replace("image/jpg", "image/jpeg");
  if (Object.values(IMAGE_TYPES).includes(type)) {
    return { type: "image", source: { type: "base64", media_type: type, data } };
  }
  const given = head ? `of type "${stated.slice(0, 60)}"` : "in a data: URL that is not base64";
  throw new SpineError("invalid_request", `Claude cannot read an image ${given}. Send base64 JPEG, PNG, GIF or WebP.`);
}
