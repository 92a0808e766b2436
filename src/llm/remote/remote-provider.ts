import {
  type ChatCompletion,
  type ChatCompletionChunk,
  type ChatMessage,
  type ChatOptions,
  checkCount,
  type LlmProvider,
} from "../../core/index.js";
import { type RetryOptions, withRetries } from "../retry.js";
import { Attempt } from "./attempt.js";
import { VendorFailure } from "./classify.js";
import { checkOptions, type RemoteProviderOptions } from "./options.js";
import { providerError } from "./provider-error.js";
import type { Vendor, Wire } from "./vendor.js";

/** What every vendor's adapter shares: a client made on first use, retries, timeouts, cancellation and errors. */
export abstract class RemoteProvider implements LlmProvider {
  readonly name: string;
  readonly model: string;
  readonly maxRetries: number;
  readonly #timeoutMs: number;
  /** Private, with the key inside it, so that logging a provider shows no secret. */
  readonly #vendor: Vendor;
  #wire: Promise<Wire> | undefined;

  constructor(vendor: Vendor, options: RemoteProviderOptions) {
    checkOptions(vendor.owner, vendor.name, options);
    this.name = vendor.name;
    this.model = options.model;
    this.maxRetries = options.maxRetries ?? 2;
    this.#timeoutMs = options.timeoutMs ?? 600_000;
    this.#vendor = vendor;
  }

  async chat(messages: readonly ChatMessage[], options: ChatOptions = {}): Promise<ChatCompletion> {
    return withRetries(() => this.#chatOnce(messages, options), this.#retries(options));
  }

  async *stream(messages: readonly ChatMessage[], options: ChatOptions = {}): AsyncIterable<ChatCompletionChunk> {
    // A chunk cannot be taken back, so only the wait for the first is retried.
    const { first, rest } = await withRetries(async () => {
      const chunks = this.#streamOnce(messages, options);
      return { first: await chunks.next(), rest: chunks };
    }, this.#retries(options));
    try {
      if (!first.done) yield first.value;
      yield* rest;
    } finally {
      await rest.return();
    }
  }

  #retries({ maxRetries = this.maxRetries, signal }: ChatOptions): RetryOptions {
    return { maxRetries: checkCount(maxRetries, "maxRetries", 0), signal };
  }

  #connect(): Promise<Wire> {
    this.#wire ??= this.#vendor.connect().catch((error: unknown) => {
      this.#wire = undefined;
      throw error;
    });
    return this.#wire;
  }

  async #chatOnce(messages: readonly ChatMessage[], options: ChatOptions): Promise<ChatCompletion> {
    const attempt = new Attempt(options.signal, this.#timeoutMs);
    try {
      const wire = await attempt.wait(() => this.#connect());
      return await attempt.wait(() => wire.chat(messages, { ...options, signal: attempt.signal }));
    } catch (error) {
      throw providerError(this.#vendor, this.model, error, false);
    } finally {
      attempt.close();
    }
  }

  async *#streamOnce(
    messages: readonly ChatMessage[],
    options: ChatOptions,
  ): AsyncGenerator<ChatCompletionChunk, void> {
    const attempt = new Attempt(options.signal, this.#timeoutMs);
    let chunks: AsyncIterator<ChatCompletionChunk> | undefined;
    let finished = false;
    try {
      const wire = await attempt.wait(() => this.#connect());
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
      throw providerError(this.#vendor, this.model, error, chunks !== undefined);
    } finally {
      attempt.close();
      // Not awaited: it queues behind a read that an SDK may never settle.
      chunks?.return?.().catch(() => {});
    }
  }
}
