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
  if (!stopReason && !output?.message) throw unreadable("it holds no message");
  for (const [contentBlockIndex, block] of (output?.message?.content ?? []).entries()) {
    const start = startOf(block);
    if (start) yield { contentBlockStart: { contentBlockIndex, start } };
    for (const delta of deltasOf(block)) yield { contentBlockDelta: { contentBlockIndex, delta } };
  }
  yield { messageStop: { stopReason } };
  yield { metadata: { usage, metrics } };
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
