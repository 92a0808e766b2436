import { type Factory, type LlmProvider, Registry } from "../core/index.js";
import { AnthropicProvider } from "./anthropic/index.js";
import { BedrockConverseProvider, BedrockEmbedder } from "./bedrock/index.js";
import { CohereEmbedder, CohereProvider } from "./cohere/index.js";
import type { Embedder } from "./embedder.js";
import { GeminiEmbedder, GeminiProvider } from "./gemini/index.js";
import { HashEmbedder } from "./hash-embedder.js";
import { MockProvider } from "./mock-provider.js";
import { compatProviders, OpenAICompatProvider, OpenAIEmbedder } from "./openai/index.js";

/** The argument of the spec is the model. */
function byModel<Options extends { readonly model?: string }, T>(
  Adapter: new (options: Options) => T,
): Factory<T, Options> {
  return (options, model = options.model) => new Adapter({ ...options, model });
}

const makeProviders = () =>
  new Registry<LlmProvider>("provider", {
    mock: () => new MockProvider(),
    openai: byModel(OpenAICompatProvider),
    anthropic: byModel(AnthropicProvider),
    gemini: byModel(GeminiProvider),
    bedrock: byModel(BedrockConverseProvider),
    cohere: byModel(CohereProvider),
    ...compatProviders,
  });

const makeEmbedders = () =>
  new Registry<Embedder>("embedder", {
    offline: (options: { dimensions?: number }) => new HashEmbedder(options),
    openai: byModel(OpenAIEmbedder),
    gemini: byModel(GeminiEmbedder),
    bedrock: byModel(BedrockEmbedder),
    cohere: byModel(CohereEmbedder),
  });

// Made by calls that are marked pure, so that a bundle with no use for a registry leaves its adapters out.
export const llmProviders: Registry<LlmProvider> = /* @__PURE__ */ makeProviders();
export const embedders: Registry<Embedder> = /* @__PURE__ */ makeEmbedders();
