import { type LlmProvider, Registry } from "../core/index.js";
import { MockProvider } from "./mock-provider.js";

export const llmProviders: Registry<LlmProvider> = /* @__PURE__ */ new Registry<LlmProvider>("provider", {
  mock: () => new MockProvider(),
});
