import { RemoteEmbedder } from "../remote/index.js";
import type { CohereEmbedderOptions } from "./options.js";
import { cohere } from "./vendor.js";

/** Cohere's Embed API, version 2, at 96 texts a request. It finds its key as `CohereProvider` does. */
export class CohereEmbedder extends RemoteEmbedder {
  constructor(options: CohereEmbedderOptions) {
    const own = { ...options };
    super(
      cohere("CohereEmbedder", own, async (client, requestOptions) => {
        const { embedWire } = await import("./embed-wire.js");
        return embedWire(client, own, requestOptions);
      }),
      options,
      { texts: 96 },
    );
  }
}
