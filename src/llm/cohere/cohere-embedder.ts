import type { Cohere } from "cohere-ai";
import { type EmbedWire, fieldsOf, RemoteEmbedder } from "../remote/index.js";
import { wrongBody } from "./failure.js";
import type { CohereClient, CohereEmbedderOptions } from "./options.js";
import { cohere, type RequestOptions } from "./vendor.js";

/** Cohere's Embed API, version 2, at 96 texts a request. It finds its key as `CohereProvider` does. */
export class CohereEmbedder extends RemoteEmbedder {
  constructor(options: CohereEmbedderOptions) {
    const own = { ...options };
    super(
      cohere("CohereEmbedder", own, (client, requestOptions) => embedWire(client, own, requestOptions)),
      options,
      { texts: 96 },
    );
  }
}

function embedWire(client: CohereClient, options: CohereEmbedderOptions, requestOptions: RequestOptions): EmbedWire {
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
