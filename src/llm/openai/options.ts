import type { RemoteEmbedderOptions, RemoteProviderOptions } from "../remote/index.js";
import type { Dialect } from "./dialect.js";
import type { PresetName } from "./presets.js";

export interface Resource {
  create(body: never, options: never): PromiseLike<unknown>;
}

/** An `OpenAI` or `AzureOpenAI` from the `openai` package, described here so that no type depends on it. */
export interface OpenAIClient {
  readonly chat?: { readonly completions: Resource };
  readonly responses?: Resource;
  readonly embeddings?: Resource;
  readonly baseURL?: string;
  readonly apiKey?: unknown;
}

export interface ServerOptions extends RemoteProviderOptions<OpenAIClient> {
  /** A well-known server, which gives the name, the address, the key variable and the dialect. `openai` by default. */
  readonly preset?: PresetName;
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface OpenAICompatProviderOptions extends ServerOptions {
  /** `chat`, the default, is Chat Completions. OpenAI's models keep reasoning across tool calls only on `responses`. */
  readonly api?: "chat" | "responses";
  /** Fixes what is otherwise worked out from the address, the model's name and the server's refusals. */
  readonly dialect?: Partial<Dialect>;
}

export interface OpenAIEmbedderOptions extends ServerOptions, RemoteEmbedderOptions<OpenAIClient> {
  /** The most texts in one request. By default 2,048, which is OpenAI's limit. Other servers may take fewer. */
  readonly batchSize?: number;
}
