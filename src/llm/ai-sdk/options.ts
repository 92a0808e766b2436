import type { RemoteProviderOptions } from "../remote/index.js";

/** A language model of the Vercel AI SDK, described here so that no type depends on that package. */
export interface AiSdkModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream(options: never): PromiseLike<unknown>;
}

/** The address and the key are the model's own. */
export interface AiSdkOptions extends Pick<RemoteProviderOptions, "maxRetries" | "timeoutMs"> {
  /** The provider's name in errors and traces. By default the model's own, such as "openai.responses". */
  readonly name?: string;
}
