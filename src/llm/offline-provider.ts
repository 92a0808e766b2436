import {
  type ChatCompletion,
  type ChatCompletionChunk,
  type ChatMessage,
  type ChatOptions,
  type LlmProvider,
  throwIfAborted,
} from "../core/index.js";
import { toChunks } from "./completion.js";

/** A provider whose stream is its `chat` answer, cut into words. */
export abstract class OfflineProvider implements LlmProvider {
  abstract readonly name: string;
  abstract chat(messages: readonly ChatMessage[], options?: ChatOptions): Promise<ChatCompletion>;

  async *stream(messages: readonly ChatMessage[], options?: ChatOptions): AsyncIterable<ChatCompletionChunk> {
    for (const chunk of toChunks(await this.chat(messages, options))) {
      throwIfAborted(options?.signal);
      yield chunk;
    }
  }
}
