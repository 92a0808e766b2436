import type { ChatCompletion, ChatCompletionChunk } from "../../core/index.js";
import { ChunkJoiner } from "../completion.js";

/** The completion for a wire that reads a whole reply as chunks. These hold at most one finish. */
export async function joinChunks(
  chunks: Iterable<ChatCompletionChunk> | AsyncIterable<ChatCompletionChunk>,
  provider: string,
): Promise<ChatCompletion> {
  const joiner = new ChunkJoiner();
  for await (const chunk of chunks) joiner.add(chunk);
  return joiner.finish(provider);
}
