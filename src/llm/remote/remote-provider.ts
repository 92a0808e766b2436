import type { ChatCompletion, ChatCompletionChunk, ChatMessage, ChatOptions, LlmProvider } from "../../core/index.js";
import { withRetries } from "../retry.js";
import { VendorFailure } from "./classify.js";
import { Connection } from "./connection.js";
import type { RemoteProviderOptions } from "./options.js";
import type { Vendor, Wire } from "./vendor.js";

/** What every vendor's adapter shares, so that they all retry, stop and fail alike. */
export abstract class RemoteProvider implements LlmProvider {
  readonly name: string;
  readonly model: string;
  readonly maxRetries: number;
  readonly #connection: Connection<Wire>;

  constructor(vendor: Vendor, options: RemoteProviderOptions) {
    this.#connection = new Connection(vendor, options);
    this.name = vendor.name;
    this.model = options.model;
    this.maxRetries = this.#connection.maxRetries;
  }

  async chat(messages: readonly ChatMessage[], options: ChatOptions = {}): Promise<ChatCompletion> {
    return this.#connection.request((wire, signal) => wire.chat(messages, { ...options, signal }), options);
  }

  async *stream(messages: readonly ChatMessage[], options: ChatOptions = {}): AsyncIterable<ChatCompletionChunk> {
    // A chunk cannot be taken back, so only the wait for the first is retried.
    const { first, rest } = await withRetries(async () => {
      const chunks = this.#streamOnce(messages, options);
      return { first: await chunks.next(), rest: chunks };
    }, this.#connection.retries(options));
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return();
    }
  }

  async *#streamOnce(
    messages: readonly ChatMessage[],
    options: ChatOptions,
  ): AsyncGenerator<ChatCompletionChunk, void> {
    const attempt = this.#connection.attempt(options.signal);
    let chunks: AsyncIterator<ChatCompletionChunk> | undefined;
    let finished = false;
    try {
      const wire = await attempt.wait(() => this.#connection.wire());
      const opened = await attempt.wait(() => wire.stream(messages, { ...options, signal: attempt.signal }));
      const source = opened[Symbol.asyncIterator]();
      chunks = source;
      while (true) {
        const next = await attempt.wait(() => source.next());
        if (next.done) break;
        finished ||= Boolean(next.value.choices[0]?.finish_reason);
        yield next.value;
      }
      if (!finished) throw new VendorFailure({ kind: "connection", text: "it ended before the answer did" });
    } catch (error) {
      throw this.#connection.error(error, chunks !== undefined);
    } finally {
      attempt.close();
      // Not awaited: it queues behind a read that an SDK may never settle.
      chunks?.return?.().catch(() => {});
    }
  }
}
