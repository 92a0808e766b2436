import { type EmbedWire, fieldsOf, listOf } from "../remote/index.js";
import type { GeminiEmbedderOptions } from "./options.js";
import type { Transport } from "./transport.js";

export function embedWire(transport: Transport, { dimensions, taskType }: GeminiEmbedderOptions): EmbedWire {
  return {
    async embed(texts, { signal, purpose }) {
      const request = {
        model: transport.model,
        // For a multimodal model the SDK would join bare strings into one content, and so into one vector.
        contents: texts.map((text) => ({ role: "user", parts: [{ text: text.toWellFormed() }] })),
        config: {
          ...transport.config(signal),
          taskType: taskType ?? (purpose === "query" ? "RETRIEVAL_QUERY" : "RETRIEVAL_DOCUMENT"),
          outputDimensionality: dimensions,
        },
      };
      const { embeddings } = fieldsOf(await transport.models.embedContent(request as never));
      return listOf(embeddings).map(({ values }) => values);
    },
  };
}
