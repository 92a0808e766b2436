import type { RemoteProviderOptions } from "../remote/index.js";
import type { Dialect } from "./dialect.js";

/** An `OpenAI` or `AzureOpenAI` from the `openai` package, described here so that no type depends on it. */
export interface OpenAIClient {
  readonly chat: { readonly completions: { create(body: never, options: never): PromiseLike<unknown> } };
  readonly baseURL?: string;
  readonly apiKey?: unknown;
}

export interface OpenAICompatProviderOptions extends RemoteProviderOptions<OpenAIClient> {
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Fixes what is otherwise worked out from the address, the model's name and the server's refusals. */
  readonly dialect?: Partial<Dialect>;
}
