import { type LlmProvider, Registry } from "../core/index.js";
import { MockProvider } from "./mock-provider.js";
import { OpenAICompatProvider, type OpenAICompatProviderOptions } from "./openai/index.js";

export const llmProviders: Registry<LlmProvider> = /* @__PURE__ */ new Registry<LlmProvider>("provider", {
  mock: () => new MockProvider(),
  openai: (options: OpenAICompatProviderOptions, model = options.model) =>
    new OpenAICompatProvider({ ...options, model }),
});
