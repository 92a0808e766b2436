export { compatProviders } from "./compat-providers.js";
export { OpenAICompatProvider } from "./openai-compat-provider.js";
export { OpenAIEmbedder } from "./openai-embedder.js";
export type { OpenAICompatProviderOptions, OpenAIEmbedderOptions } from "./options.js";
