import type { RemoteProviderOptions } from "../remote/index.js";

/** An `Anthropic` from `@anthropic-ai/sdk`, described here so that no type depends on that package. */
export interface AnthropicClient {
  readonly messages: { create(body: never, options: never): PromiseLike<unknown> };
  readonly apiKey?: unknown;
  readonly authToken?: unknown;
}

export interface AnthropicProviderOptions extends Omit<RemoteProviderOptions<AnthropicClient>, "model"> {
  /** `claude-opus-4-8` by default. */
  readonly model?: string;
  /** Caches the tools, the system prompt and the history so far. Off by default, since a write costs extra. */
  readonly promptCaching?: boolean;
  /** How often one call goes on with a turn that the server paused while running its own tools. 5 by default. */
  readonly maxContinuations?: number;
  /** Sent with every request, such as `anthropic-beta`. */
  readonly headers?: Readonly<Record<string, string>>;
}

/** The options once the model is settled. */
export type Settings = AnthropicProviderOptions & { readonly model: string };
