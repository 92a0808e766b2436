export { OpenAICompatProvider } from "./openai-compat-provider.js";
export type { OpenAICompatProviderOptions } from "./options.js";
