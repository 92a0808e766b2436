import type { ChatCompletion, ChatMessage, ChatOptions, LlmProvider, SpineError } from "../../src/index.js";
import { isSpineError } from "../../src/index.js";
import { ChunkJoiner } from "../../src/llm/index.js";

export const MODES = ["chat", "stream"] as const;
export type Mode = (typeof MODES)[number];

export const HELLO: readonly ChatMessage[] = [{ role: "user", content: "Hello" }];

/** Calls a provider either way, and gives the whole completion. */
export async function complete(
  provider: LlmProvider,
  mode: Mode,
  messages = HELLO,
  options: ChatOptions = {},
): Promise<ChatCompletion> {
  if (mode === "chat") return provider.chat(messages, options);
  if (!provider.stream) throw new Error(`The provider "${provider.name}" does not stream.`);
  const joiner = new ChunkJoiner();
  for await (const chunk of provider.stream(messages, options)) joiner.add(chunk);
  return joiner.finish(provider.name);
}

/** The `SpineError` that `work` rejects with. Anything else fails the test. */
export async function failureOf(work: Promise<unknown>): Promise<SpineError> {
  try {
    await work;
  } catch (error) {
    if (isSpineError(error)) return error;
    throw error;
  }
  throw new Error("Expected a SpineError, but the call succeeded.");
}
