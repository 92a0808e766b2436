import { checkConfig, isObject, parseJson } from "../../core/index.js";
import { type EmbedWire, RemoteEmbedder } from "../remote/index.js";
import type { BedrockEmbedderOptions } from "./options.js";
import type { Runtime } from "./runtime.js";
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
    const vendor = bedrockVendor("BedrockEmbedder", own, (runtime) => (isCohere ? cohere : titan)(runtime, own));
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

function titan(runtime: Runtime, { model, baseModel = model, dimensions }: BedrockEmbedderOptions): EmbedWire {
  const multimodal = baseModel.includes("embed-image");
  const size = dimensions && (multimodal ? { embeddingConfig: { outputEmbeddingLength: dimensions } } : { dimensions });
  return {
    async embed([inputText], { signal }) {
      const reply = await invoke(runtime, model, { inputText: inputText?.toWellFormed(), ...size }, signal);
      return [reply.embedding];
    },
  };
}

function cohere(runtime: Runtime, { model, dimensions }: BedrockEmbedderOptions): EmbedWire {
  return {
    async embed(texts, { signal, purpose }) {
      const whole = texts.map((text) => text.toWellFormed());
      const body = { texts: whole, input_type: `search_${purpose}`, output_dimension: dimensions };
      const { embeddings } = await invoke(runtime, model, body, signal);
      // Version 4 lists the vectors under their type.
      return isObject(embeddings) ? embeddings.float : embeddings;
    },
  };
}

async function invoke(runtime: Runtime, modelId: string, body: object, signal: AbortSignal) {
  const bytes = new TextEncoder().encode(JSON.stringify(body));
  const json = "application/json";
  const output = await runtime.invoke({ modelId, body: bytes, contentType: json, accept: json }, signal);
  const reply: unknown = parseJson(new TextDecoder().decode(output.body));
  return isObject(reply) ? reply : {};
}
