import type { RemoteEmbedderOptions, RemoteProviderOptions } from "../remote/index.js";

/** A `CohereClientV2` from the `cohere-ai` package, described here so that no type depends on it. */
export interface CohereClient {
  chat(request: never, options: never): PromiseLike<unknown>;
  chatStream(request: never, options: never): PromiseLike<unknown>;
  embed(request: never, options: never): PromiseLike<unknown>;
}

export type CohereProviderOptions = RemoteProviderOptions<CohereClient>;

export type CohereEmbedderOptions = RemoteEmbedderOptions<CohereClient>;
