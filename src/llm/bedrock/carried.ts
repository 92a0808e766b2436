import type { ContentBlock } from "@aws-sdk/client-bedrock-runtime";
import { type AssistantMessage, isObject, type JsonObject } from "../../core/index.js";
import { fromBase64 } from "./base64.js";
import { textBlocks } from "./content.js";

/** One block of a reply. Text and calls are in the message itself, so only their places are kept. */
export type Slot =
  | { readonly type: "text"; readonly length: number }
  | { readonly type: "call" }
  | { readonly type: "reasoning"; readonly text: string; readonly signature: string }
  | { readonly type: "redacted"; readonly base64: string }
  /** The call or the result of a tool that Bedrock ran itself. */
  | { readonly type: "vendor"; readonly block: JsonObject };

/** `origin` is the model's maker: the models of one refuse the reasoning of another's. */
export function carry(origin: string, slots: readonly Slot[]): JsonObject | undefined {
  const needed = slots.some(({ type }) => type !== "text" && type !== "call");
  return needed ? { bedrock: { origin, blocks: slots } } : undefined;
}

export function slotsOf({ provider_data: data }: AssistantMessage, origin: string): Slot[] {
  const own = data?.bedrock;
  const blocks: unknown = isObject(own) && own.origin === origin && own.blocks;
  return Array.isArray(blocks) ? (blocks.filter(isObject) as Slot[]) : [];
}

/** A past reply with its blocks in their first order. A hook may have changed the text or the calls since. */
export function restore(slots: readonly Slot[], text: string, calls: readonly ContentBlock[]): ContentBlock[] {
  const unchanged = slots.reduce((sum, slot) => sum + (slot.type === "text" ? slot.length : 0), 0) === text.length;
  const waiting = [...calls];
  let rest = text;
  const takeText = (length: number) => {
    const taken = rest.slice(0, length);
    rest = rest.slice(length);
    return textBlocks(taken);
  };
  const blocks = slots.flatMap((slot): ContentBlock[] => {
    switch (slot.type) {
      case "text":
        return takeText(unchanged ? slot.length : rest.length);
      case "call":
        return [...takeText(unchanged ? 0 : rest.length), ...waiting.splice(0, 1)];
      case "reasoning":
        return [{ reasoningContent: { reasoningText: { text: slot.text, signature: slot.signature } } }];
      case "redacted":
        return [{ reasoningContent: { redactedContent: fromBase64(slot.base64) } }];
      case "vendor":
        return [slot.block as unknown as ContentBlock];
      default:
        return [];
    }
  });
  return [...blocks, ...textBlocks(rest), ...waiting];
}
