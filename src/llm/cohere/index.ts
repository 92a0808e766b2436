export { CohereEmbedder } from "./cohere-embedder.js";
export { CohereProvider } from "./cohere-provider.js";
export type { CohereEmbedderOptions, CohereProviderOptions } from "./options.js";
