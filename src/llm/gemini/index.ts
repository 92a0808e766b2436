export { GeminiEmbedder } from "./gemini-embedder.js";
export { GeminiProvider } from "./gemini-provider.js";
export type { GeminiEmbedderOptions, GeminiProviderOptions } from "./options.js";
