import { isObject, parseJson } from "../../core/index.js";
import type { EmbedWire } from "../remote/index.js";
import type { BedrockEmbedderOptions } from "./options.js";
import type { Runtime } from "./runtime.js";

export function titan(runtime: Runtime, { model, baseModel = model, dimensions }: BedrockEmbedderOptions): EmbedWire {
  const multimodal = baseModel.includes("embed-image");
  const size = dimensions && (multimodal ? { embeddingConfig: { outputEmbeddingLength: dimensions } } : { dimensions });
  return {
    async embed([inputText], { signal }) {
      const reply = await invoke(runtime, model, { inputText: inputText?.toWellFormed(), ...size }, signal);
      return [reply.embedding];
    },
  };
}

export function cohere(runtime: Runtime, { model, dimensions }: BedrockEmbedderOptions): EmbedWire {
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
