import { checkConfig } from "../../core/index.js";
import { RemoteEmbedder } from "../remote/index.js";
import type { BedrockEmbedderOptions } from "./options.js";
import { bedrockVendor } from "./vendor.js";

/**
 * Amazon's Titan and Cohere's embedding models on Bedrock. Needs the package `@aws-sdk/client-bedrock-runtime`.
 * Titan takes one text to a request, and Cohere 96.
 */
export class BedrockEmbedder extends RemoteEmbedder {
  constructor(options: BedrockEmbedderOptions) {
    const own = { ...options };
    const base = own.baseModel ?? own.model;
    const isCohere = /cohere\.embed/.test(base);
    const vendor = bedrockVendor("BedrockEmbedder", own, async (runtime) => {
      const { cohere, titan } = await import("./embed-wire.js");
      return (isCohere ? cohere : titan)(runtime, own);
    });
    super(vendor, options, { texts: isCohere ? 96 : 1 });
    checkConfig(
      isCohere || /titan-embed/.test(base),
      `BedrockEmbedder knows the models amazon.titan-embed-* and cohere.embed-*, and "${base}" is neither. ` +
        "Choose one of them or, for an ARN, name the model behind it in baseModel.",
    );
    checkConfig(
      own.dimensions === undefined || !/titan-embed-(?:text-v1|g1)|cohere\.embed-\w+-v3/.test(base),
      `The vectors of "${base}" have one fixed length. Leave out dimensions, or use a newer model.`,
    );
  }
}
