import type { RemoteEmbedderOptions, RemoteProviderOptions } from "../remote/index.js";

/** A `GoogleGenAI` from the `@google/genai` package, described here so that no type depends on it. */
export interface GeminiClient {
  readonly vertexai?: boolean;
  readonly models: {
    generateContent(request: never): PromiseLike<unknown>;
    generateContentStream(request: never): PromiseLike<AsyncIterable<unknown>>;
    embedContent(request: never): PromiseLike<unknown>;
  };
}

export interface VertexOptions {
  /** `GOOGLE_CLOUD_PROJECT` by default, unless there is an `apiKey`. A key with no project is an express key. */
  readonly project?: string;
  /** `GOOGLE_CLOUD_LOCATION` by default, or else `global`. */
  readonly location?: string;
  /** For `google-auth-library`, such as `{ keyFile }` or `{ authClient }`, in place of the default credentials. */
  readonly googleAuthOptions?: object;
}

export interface GeminiOptions extends RemoteProviderOptions<GeminiClient> {
  /** Uses Vertex AI, not the Gemini API. With no `baseUrl` or `apiKey`, `GOOGLE_GENAI_USE_VERTEXAI` is the default. */
  readonly vertex?: boolean | VertexOptions;
  /** `v1beta` by default and `v1beta1` on Vertex, whatever the SDK's own default is. A `client` keeps its own. */
  readonly apiVersion?: string;
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface GeminiProviderOptions extends GeminiOptions {}

export interface GeminiEmbedderOptions extends GeminiOptions, RemoteEmbedderOptions<GeminiClient> {
  /** Such as `SEMANTIC_SIMILARITY`. By default `purpose` picks `RETRIEVAL_DOCUMENT` or `RETRIEVAL_QUERY`. */
  readonly taskType?: string;
}
