import type { ChatCompletionChunk, ChatMessage, ChatOptions } from "../../core/index.js";
import type { Failure } from "./classify.js";

/** `signal` belongs to this one request and aborts when it ends, however it ends. Hand it to the SDK. */
export type WireOptions = ChatOptions & { readonly signal: AbortSignal };

export type Chunks = Iterable<ChatCompletionChunk> | AsyncIterable<ChatCompletionChunk>;

/**
 * One attempt at a call, with the SDK's retries off. It may throw whatever the SDK throws, a `VendorFailure` for a
 * fault that it finds in a reply, or a `SpineError`, which reaches the caller as it is. Before it throws for a reply
 * that states usage, it gives that as `progress`.
 */
export interface Wire {
  /** A whole reply, as the chunks that would have streamed it. */
  chat(messages: readonly ChatMessage[], options: WireOptions): Promise<Chunks>;
  /**
   * Resolves once the server has accepted the request. Give `progress` for every event, and no other chunk that
   * carries nothing, since a direct call is retried only until its first. A stream with no `finish_reason` in it fails
   * as `stream_interrupted`.
   *
   * Give the finish chunk as soon as the server has finished, and again, whole, whenever a later event may have changed
   * it. Only the last reaches the reader.
   */
  stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>>;
}

/** All that an adapter tells `RemoteProvider` or `RemoteEmbedder`. */
export interface Vendor<Connected = Wire> {
  /** The provider's `name`, as in its registry spec. */
  readonly name: string;
  /** The name of the public class, for errors in setup. */
  readonly owner: string;
  /** What to do about a refused key, as a sentence. */
  readonly authRemedy: string;
  /**
   * Loads the SDK and the wire, by dynamic imports so that the root import stays light. Called on first use, and again
   * only if it failed.
   */
  connect(): Promise<Connected>;
  /** What the server said, or `undefined` when `thrown` holds no answer from it. */
  readFailure(thrown: unknown): Failure | undefined;
  /** The values that must not appear in an error. */
  secrets(): readonly (string | undefined)[];
}
