import type {
  ContentBlock,
  ContentBlockDelta,
  ContentBlockStart,
  ConverseResponse,
  ConverseStreamOutput,
  ToolResultBlockDelta,
} from "@aws-sdk/client-bedrock-runtime";
import { unreadable } from "../remote/index.js";

/** A whole reply as the events that would have streamed it. */
export function* eventsOf({ output, stopReason, usage, metrics }: ConverseResponse): Iterable<ConverseStreamOutput> {
  // Only a reply that was filtered or cut may lack one.
  if (!output?.message && (!stopReason || stopReason === "end_turn")) throw unreadable("it holds no message");
  for (const [contentBlockIndex, block] of (output?.message?.content ?? []).entries()) {
    const start = startOf(block);
    if (start) yield { contentBlockStart: { contentBlockIndex, start } };
    for (const delta of deltasOf(block)) yield { contentBlockDelta: { contentBlockIndex, delta } };
  }
  // Usage first, so that the finish is given once.
  yield { metadata: { usage, metrics } };
  yield { messageStop: { stopReason } };
}

function startOf({ toolUse, toolResult }: ContentBlock): ContentBlockStart | undefined {
  return toolUse ? { toolUse } : toolResult && { toolResult };
}

function* deltasOf(block: ContentBlock): Iterable<ContentBlockDelta> {
  const { text, toolUse, toolResult, citationsContent: cited } = block;
  const { reasoningText: thought, redactedContent } = block.reasoningContent ?? {};
  if (text) yield { text };
  if (toolUse) yield { toolUse: { input: JSON.stringify(toolUse.input ?? {}) } };
  if (toolResult) yield { toolResult: (toolResult.content ?? []) as ToolResultBlockDelta[] };
  if (thought?.text) yield { reasoningContent: { text: thought.text } };
  if (thought?.signature) yield { reasoningContent: { signature: thought.signature } };
  if (redactedContent) yield { reasoningContent: { redactedContent } };
  for (const part of cited?.content ?? []) if (part.text) yield { text: part.text };
  for (const citation of cited?.citations ?? []) yield { citation };
}
