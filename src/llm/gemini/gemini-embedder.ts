import { type BatchLimit, RemoteEmbedder } from "../remote/index.js";
import { checkEndpoint, usesVertex } from "./endpoint.js";
import type { GeminiEmbedderOptions } from "./options.js";
import { gemini } from "./vendor.js";

/** Google's embedding models, through the Gemini API or Vertex AI. It finds credentials as `GeminiProvider` does. */
export class GeminiEmbedder extends RemoteEmbedder {
  constructor(options: GeminiEmbedderOptions) {
    const own = { ...options };
    super(
      gemini("GeminiEmbedder", own, async (transport) => (await import("./embed-wire.js")).embedWire(transport, own)),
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
