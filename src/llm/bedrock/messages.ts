import type { ContentBlock, ToolUseBlock } from "@aws-sdk/client-bedrock-runtime";
import { type AssistantMessage, type ChatMessage, type ToolMessage, textOf } from "../../core/index.js";
import { argumentsOf, CONTINUE, callIds, moveToolImages, type NameMap, NO_REPLY } from "../remote/index.js";
import type { Abilities } from "./abilities.js";
import { restore, slotsOf } from "./carried.js";
import { contentBlocks, textBlocks } from "./content.js";

/** What the request and the reply of one call both need to know. */
export interface CallContext {
  readonly model: string;
  readonly origin: string;
  readonly abilities: Abilities;
  readonly names: NameMap;
}

export interface Turn {
  readonly role: "user" | "assistant";
  readonly content: ContentBlock[];
}

/** Which tool blocks a request may hold: none, those of the agent's tools, or those of Bedrock's own as well. */
export type ToolBlocks = "none" | "own" | "all";

const NO_MESSAGE = "(no message)";
const NO_OUTPUT = "(no output)";

/** The history without its system messages, as turns that alternate and that start and end with the user's. */
export function toTurns(messages: readonly ChatMessage[], context: CallContext, allowed: ToolBlocks): Turn[] {
  const { abilities, names, origin } = context;
  const pattern = origin === "anthropic" ? /^[\w-]{1,64}$/ : /^[\w.:-]{1,64}$/;
  const ids = callIds(messages, (id) => pattern.test(id));

  function assistant(message: AssistantMessage): ContentBlock[] {
    const calls = (message.tool_calls ?? []).flatMap((call): ContentBlock[] => {
      const [toolUseId, name] = [ids.toWire(call.id), names.toWire(call.function.name)];
      const { value, text } = argumentsOf(call);
      if (allowed === "none") return textBlocks(`[Call ${toolUseId}: ${name} ${text}]`);
      return [{ toolUse: { toolUseId, name, input: value as ToolUseBlock["input"] } }];
    });
    const slots = slotsOf(message, origin).filter((slot) => slot.type !== "vendor" || allowed === "all");
    const blocks = restore(slots, textOf(message.content) || message.refusal || "", calls);
    // Nor may a turn end with reasoning.
    return blocks.length === 0 || blocks.at(-1)?.reasoningContent ? [...blocks, { text: NO_REPLY }] : blocks;
  }

  function result({ tool_call_id: id, content: given, is_error: failed }: ToolMessage): ContentBlock[] {
    const [toolUseId, content] = [ids.toWire(id), contentBlocks(given, NO_OUTPUT)];
    if (allowed === "none") return [{ text: `[${failed ? "Failure" : "Result"} of call ${toolUseId}]` }, ...content];
    const status = failed ? "error" : "success";
    return [{ toolResult: { toolUseId, content, ...(abilities.resultStatus && { status }) } }];
  }

  const turns: Turn[] = [];
  const add = (role: Turn["role"], content: ContentBlock[]) => {
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  };
  for (const message of abilities.resultImages ? messages : moveToolImages(messages)) {
    if (message.role === "assistant") add("assistant", assistant(message));
    if (message.role === "tool") add("user", result(message));
    if (message.role !== "user") continue;
    const last = turns.at(-1);
    const afterResults = last?.role === "user" && last.content[0]?.toolResult;
    if (afterResults && !abilities.mixedTurns) add("assistant", [{ text: NO_REPLY }]);
    add("user", contentBlocks(message.content, NO_MESSAGE));
  }
  if (turns[0]?.role !== "user") turns.unshift({ role: "user", content: [{ text: NO_MESSAGE }] });
  // A model would take a last message of its own as one to complete, which newer Claude models refuse to do.
  if (turns.at(-1)?.role === "assistant") add("user", [{ text: CONTINUE }]);
  return turns;
}
