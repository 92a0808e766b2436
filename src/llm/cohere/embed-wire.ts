import type { Cohere } from "cohere-ai";
import { type EmbedWire, fieldsOf } from "../remote/index.js";
import { wrongBody } from "./failure.js";
import type { CohereClient, CohereEmbedderOptions } from "./options.js";
import type { RequestOptions } from "./vendor.js";

export function embedWire(
  client: CohereClient,
  options: CohereEmbedderOptions,
  requestOptions: RequestOptions,
): EmbedWire {
  const { model, dimensions } = options;
  return {
    async embed(texts, { signal, purpose }) {
      const request: Cohere.V2EmbedRequest = {
        model,
        texts: texts.map((text) => text.toWellFormed()),
        inputType: purpose === "query" ? "search_query" : "search_document",
        embeddingTypes: ["float"],
        ...(dimensions && { outputDimension: dimensions }),
      };
      const reply = await client.embed(request as never, requestOptions(signal));
      const { embeddings } = fieldsOf(reply);
      if (!embeddings) throw wrongBody(reply, "a list of vectors");
      return fieldsOf(embeddings).float;
    },
  };
}
