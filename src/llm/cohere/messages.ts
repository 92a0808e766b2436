import type { Cohere } from "cohere-ai";
import { type AssistantMessage, type ChatMessage, type ContentPart, textOf } from "../../core/index.js";
import { argumentsOf, callIds, fieldsOf, moveToolImages, type NameMap, NO_REPLY } from "../remote/index.js";

/** The reasoning behind a message's calls. It rides in `provider_data.cohere`, beside the name of the `model`. */
export type Carried = { readonly tool_plan?: string; readonly thinking?: string };

/** Cohere refuses a message with nothing in it. */
const EMPTY = "(empty)";

const filled = (text: string) => (text.trim() ? text.toWellFormed() : "");

export function toWireMessages(
  messages: readonly ChatMessage[],
  model: string,
  names: NameMap,
): Cohere.ChatMessageV2[] {
  const ids = callIds(messages, (id) => /^[\w-]{1,128}$/.test(id));
  return moveToolImages(messages).flatMap((message): Cohere.ChatMessageV2[] => {
    if (message.role === "assistant") return assistant(message, model, names, ids);
    if (message.role === "user") return [{ role: "user", content: userContent(message.content) }];
    const text = filled(textOf(message.content));
    if (message.role === "system") return text ? [{ role: "system", content: text }] : [];
    return [{ role: "tool", toolCallId: ids.toWire(message.tool_call_id), content: text || EMPTY }];
  });
}

function userContent(content: string | readonly ContentPart[]): Cohere.UserMessageV2Content {
  if (typeof content === "string") return filled(content) || EMPTY;
  const parts = content.flatMap((part): Cohere.Content[] => {
    if (part.type === "image_url") return [{ type: "image_url", imageUrl: { ...part.image_url } }];
    return filled(part.text) ? [{ type: "text", text: filled(part.text) }] : [];
  });
  return parts.length > 0 ? parts : EMPTY;
}

function assistant(message: AssistantMessage, model: string, names: NameMap, ids: NameMap): Cohere.ChatMessageV2[] {
  const text = filled(textOf(message.content) || message.refusal || "");
  if (!message.tool_calls?.length) return [{ role: "assistant", content: text || NO_REPLY }];
  // Some models plan and others think, and each may refuse the other's field.
  const data = fieldsOf(message.provider_data?.cohere);
  const { tool_plan: toolPlan, thinking }: Carried = data.model === model ? data : {};
  const calling: Cohere.ChatMessageV2 = {
    role: "assistant",
    ...(toolPlan && { toolPlan }),
    ...(thinking && { content: [{ type: "thinking", thinking }] }),
    toolCalls: message.tool_calls.map((call) => ({
      id: ids.toWire(call.id),
      type: "function",
      function: { name: names.toWire(call.function.name), arguments: argumentsOf(call).text.toWellFormed() },
    })),
  };
  // Other vendors' models write text beside their calls, which Cohere takes only as a message of its own.
  return text ? [{ role: "assistant", content: text }, calling] : [calling];
}
