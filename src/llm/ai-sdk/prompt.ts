import {
  type AssistantMessage,
  type ChatMessage,
  type ContentPart,
  type ImagePart,
  SpineError,
  textOf,
} from "../../core/index.js";
import {
  argumentsOf,
  callIds,
  callsIn,
  type Fields,
  isMistralModel,
  moveToolImages,
  type NameMap,
  NO_REPLY,
  replyAfterResults,
} from "../remote/index.js";
import { fitsCallId, isOwn, restore } from "./carried.js";
import type { AiSdkModel } from "./options.js";

/** Some vendors refuse a message or a result with nothing in it. */
const EMPTY = "(empty)";

const textPart = (text: string): Fields[] => (text.trim() ? [{ type: "text", text: text.toWellFormed() }] : []);

/**
 * A model does not say what its vendor takes, so this is the form that all do: system messages first, the results of a
 * turn in one message, and their images in a user message, since some packages would send those as base64 text.
 */
export function toPrompt(messages: readonly ChatMessage[], model: AiSdkModel, names: NameMap): Fields[] {
  const own = messages.filter((message) => message.role === "assistant" && isOwn(message, model));
  const ownIds = new Set(callsIn(own).map((call) => call.id));
  const ids = callIds(messages, (id) => ownIds.has(id) || fitsCallId(id, model));
  const called = new Map<string, string>();
  const system: Fields[] = [];
  const turns: { role: string; content: Fields[] }[] = [];
  const moved = moveToolImages(messages);
  for (const message of isMistralModel(`${model.provider} ${model.modelId}`) ? replyAfterResults(moved) : moved) {
    if (message.role === "system") {
      if (message.content.trim()) system.push({ role: "system", content: message.content.toWellFormed() });
    } else if (message.role === "user") {
      turns.push({ role: "user", content: userParts(message.content, model) });
    } else if (message.role === "assistant") {
      for (const call of message.tool_calls ?? []) called.set(call.id, names.toWire(call.function.name));
      turns.push({ role: "assistant", content: assistantParts(message, model, names, ids) });
    } else {
      const { tool_call_id: id, content, is_error: failed } = message;
      const output = { type: failed ? "error-text" : "text", value: textOf(content).toWellFormed() || EMPTY };
      const result = { type: "tool-result", toolCallId: ids.toWire(id), toolName: called.get(id) ?? "unknown", output };
      const last = turns.at(-1);
      if (last?.role === "tool") last.content.push(result);
      else turns.push({ role: "tool", content: [result] });
    }
  }
  return [...system, ...turns];
}

function assistantParts(message: AssistantMessage, model: AiSdkModel, names: NameMap, ids: NameMap): Fields[] {
  const calls = (message.tool_calls ?? []).map((call) => ({
    type: "tool-call",
    toolCallId: ids.toWire(call.id),
    toolName: names.toWire(call.function.name),
    input: argumentsOf(call).value,
  }));
  const parts: Fields[] = isOwn(message, model)
    ? restore(message, calls)
    : [...textPart(textOf(message.content) || message.refusal || ""), ...calls];
  return parts.some((part) => part.type !== "reasoning") ? parts : [...parts, ...textPart(NO_REPLY)];
}

function userParts(content: string | readonly ContentPart[], model: AiSdkModel): Fields[] {
  const parts =
    typeof content === "string"
      ? textPart(content)
      : content.flatMap((part) => (part.type === "text" ? textPart(part.text) : [imagePart(part, model)]));
  return parts.length > 0 ? parts : textPart(EMPTY);
}

/** An address is passed on for the vendor to fetch: nothing is downloaded here. */
function imagePart({ image_url: { url, detail } }: ImagePart, model: AiSdkModel): Fields {
  const tagged = model.specificationVersion === "v4";
  const part = { type: "file", ...(detail && { providerOptions: { openai: { imageDetail: detail } } }) };
  const [head, mediaType] = /^data:([^;,]+)[^,]*;base64,/i.exec(url) ?? [];
  if (head) {
    const data = url.slice(head.length);
    return { ...part, mediaType, data: tagged ? { type: "data", data } : data };
  }
  if (!URL.canParse(url) || /^data:/i.test(url)) {
    throw new SpineError("invalid_request", "An image has an unusable url. Give an address or a base64 data: URL.");
  }
  const address = new URL(url);
  const [, kind = "*"] = /\.(png|jpe?g|gif|webp)$/.exec(address.pathname.toLowerCase()) ?? [];
  const data = tagged ? { type: "url", url: address } : address;
  return { ...part, mediaType: `image/${kind.replace("jpg", "jpeg")}`, data };
}
