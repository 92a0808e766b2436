import { type ChatCompletion, type ChatMessage, type ChatOptions, throwIfAborted } from "../core/index.js";
import { HistoryReader } from "./history-reader.js";
import { OfflineProvider } from "./offline-provider.js";
import { offlineCompletion } from "./offline-reply.js";
import { sampleValue } from "./sample-value.js";

/**
 * Answers `[mock:<hash of the conversation>] <last user text>`, and never calls a tool.
 * Asked for structured output, it gives a value that fits the schema.
 */
export class MockProvider extends OfflineProvider {
  readonly name = "mock";
  readonly model = "mock";

  async chat(messages: readonly ChatMessage[], { signal, responseFormat }: ChatOptions = {}): Promise<ChatCompletion> {
    throwIfAborted(signal);
    const history = HistoryReader.read(messages);
    const tag = `mock:${history.hash.hex(12)}`;
    let content = `[${tag}] ${history.lastUserText}`;
    if (responseFormat?.type === "json_object") content = JSON.stringify({ text: content });
    if (responseFormat?.type === "json_schema")
      content = JSON.stringify(sampleValue(responseFormat.json_schema.schema));
    return offlineCompletion(this.model, history, { content });
  }
}
