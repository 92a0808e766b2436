import { checkCount } from "../../core/index.js";
import { type EmbedWire, RemoteEmbedder, type Vendor } from "../remote/index.js";
import type { OpenAIEmbedderOptions } from "./options.js";
import { openaiVendor } from "./vendor.js";

/** A request may hold 300,000 tokens, and a character is at most three. */
const BATCH_CHARACTERS = 100_000;

/**
 * OpenAI's embeddings API, or any server that speaks it. Needs the package `openai`. It finds its address and its key
 * as `OpenAICompatProvider` does.
 */
export class OpenAIEmbedder extends RemoteEmbedder {
  constructor(options: OpenAIEmbedderOptions) {
    const texts = checkCount(options?.batchSize ?? 2048, "batchSize", 1);
    super(vendor({ ...options }), options, { texts, characters: BATCH_CHARACTERS });
  }
}

function vendor(options: OpenAIEmbedderOptions): Vendor<EmbedWire> {
  return openaiVendor(options, {
    owner: "OpenAIEmbedder",
    resource: (client) => client.embeddings,
    wire: async (resource, host) => (await import("./embed-wire.js")).embedWire(resource, host, options),
  });
}
