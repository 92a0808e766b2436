import { checkConfig } from "../../core/index.js";

export type PresetName =
  | "openai"
  | "azure"
  | "deepseek"
  | "groq"
  | "litellm"
  | "mistral"
  | "moonshot"
  | "ollama"
  | "openrouter"
  | "qwen"
  | "together"
  | "vllm"
  | "xai";

/** A well-known server. */
export interface Preset {
  readonly address?: string;
  /** Overrides `address`. Whoever sets it means the key variable for that server. */
  readonly addressVariable?: string;
  readonly keyVariable: string;
  /** The hosts of a `baseUrl` that get the key variable, over https. Absent for a server that has no vendor's host. */
  readonly keyHosts?: RegExp;
  /** The user runs it, so it may need no key. */
  readonly local?: true;
}

const PRESETS: Readonly<Record<PresetName, Preset>> = {
  openai: {
    address: "https://api.openai.com/v1",
    addressVariable: "OPENAI_BASE_URL",
    keyVariable: "OPENAI_API_KEY",
    keyHosts: /(?:^|\.)api\.openai\.com$/,
  },
  azure: {
    addressVariable: "AZURE_OPENAI_ENDPOINT",
    keyVariable: "AZURE_OPENAI_API_KEY",
    keyHosts: /\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)$/,
  },
  deepseek: { address: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY", keyHosts: /^api\.deepseek\.com$/ },
  groq: { address: "https://api.groq.com/openai/v1", keyVariable: "GROQ_API_KEY", keyHosts: /^api\.groq\.com$/ },
  litellm: {
    address: "http://localhost:4000",
    addressVariable: "LITELLM_PROXY_API_BASE",
    keyVariable: "LITELLM_PROXY_API_KEY",
    local: true,
  },
  mistral: { address: "https://api.mistral.ai/v1", keyVariable: "MISTRAL_API_KEY", keyHosts: /^api\.mistral\.ai$/ },
  moonshot: {
    address: "https://api.moonshot.ai/v1",
    keyVariable: "MOONSHOT_API_KEY",
    keyHosts: /^api\.moonshot\.(?:ai|cn)$/,
  },
  // The key is for Ollama's hosted service. A local server has no use for it.
  ollama: {
    address: "http://localhost:11434/v1",
    keyVariable: "OLLAMA_API_KEY",
    keyHosts: /^ollama\.com$/,
    local: true,
  },
  openrouter: {
    address: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    keyHosts: /(?:^|\.)openrouter\.ai$/,
  },
  qwen: {
    address: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    keyVariable: "DASHSCOPE_API_KEY",
    keyHosts: /(?:^|\.)(?:dashscope(?:-intl|-us)?|maas)\.aliyuncs\.com$/,
  },
  together: {
    address: "https://api.together.ai/v1",
    keyVariable: "TOGETHER_API_KEY",
    keyHosts: /^api\.together\.(?:ai|xyz)$/,
  },
  vllm: { address: "http://localhost:8000/v1", keyVariable: "VLLM_API_KEY", local: true },
  xai: { address: "https://api.x.ai/v1", keyVariable: "XAI_API_KEY", keyHosts: /(?:^|\.)api\.x\.ai$/ },
};

export function presetNamed(name: PresetName = "openai"): Preset & { readonly name: PresetName } {
  checkConfig(
    Object.hasOwn(PRESETS, name),
    `There is no preset "${name}". Choose one of ${Object.keys(PRESETS).join(", ")}, or pass baseUrl instead.`,
  );
  return { name, ...PRESETS[name] };
}
