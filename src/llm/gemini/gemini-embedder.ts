import { type BatchLimit, type EmbedWire, fieldsOf, listOf, RemoteEmbedder } from "../remote/index.js";
import { checkEndpoint, usesVertex } from "./endpoint.js";
import type { GeminiEmbedderOptions } from "./options.js";
import type { Transport } from "./transport.js";
import { gemini } from "./vendor.js";

/** Google's embedding models, through the Gemini API or Vertex AI. It finds credentials as `GeminiProvider` does. */
export class GeminiEmbedder extends RemoteEmbedder {
  constructor(options: GeminiEmbedderOptions) {
    const own = { ...options };
    super(
      gemini("GeminiEmbedder", own, (transport) => embedWire(transport, own)),
      options,
      batchLimit(own),
    );
    checkEndpoint("GeminiEmbedder", options);
  }
}

/** Vertex takes one text at a time for Gemini and partner models, and 20,000 tokens a request for the rest. */
function batchLimit(options: GeminiEmbedderOptions): BatchLimit {
  if (!usesVertex(options)) return { texts: 100 };
  return /gemini|maas/.test(options.model) ? { texts: 1 } : { texts: 250, characters: 20_000 };
}

function embedWire(transport: Transport, { dimensions, taskType }: GeminiEmbedderOptions): EmbedWire {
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
