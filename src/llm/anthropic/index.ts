export { AnthropicProvider } from "./anthropic-provider.js";
export type { AnthropicClient, AnthropicProviderOptions } from "./options.js";
