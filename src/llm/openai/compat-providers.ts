import type { Factory, LlmProvider } from "../../core/index.js";
import { OpenAICompatProvider } from "./openai-compat-provider.js";
import type { OpenAICompatProviderOptions } from "./options.js";
import type { PresetName } from "./presets.js";

type CompatFactory = Factory<LlmProvider, Partial<OpenAICompatProviderOptions>>;

function factory(preset: PresetName): CompatFactory {
  return (options, model = options.model ?? "") => new OpenAICompatProvider({ ...options, preset, model });
}

/** A registry factory for each well-known server that speaks OpenAI's API. The spec's argument is the model. */
export const compatProviders: Readonly<Record<Exclude<PresetName, "openai">, CompatFactory>> = {
  azure: /* @__PURE__ */ factory("azure"),
  deepseek: /* @__PURE__ */ factory("deepseek"),
  groq: /* @__PURE__ */ factory("groq"),
  litellm: /* @__PURE__ */ factory("litellm"),
  mistral: /* @__PURE__ */ factory("mistral"),
  moonshot: /* @__PURE__ */ factory("moonshot"),
  ollama: /* @__PURE__ */ factory("ollama"),
  openrouter: /* @__PURE__ */ factory("openrouter"),
  qwen: /* @__PURE__ */ factory("qwen"),
  together: /* @__PURE__ */ factory("together"),
  vllm: /* @__PURE__ */ factory("vllm"),
  xai: /* @__PURE__ */ factory("xai"),
};
