import { checkCount, type SpineError } from "../../core/index.js";
import { type RetryOptions, withRetries } from "../retry.js";
import { Attempt } from "./attempt.js";
import { checkOptions, type RemoteProviderOptions } from "./options.js";
import { providerError } from "./provider-error.js";
import type { Vendor } from "./vendor.js";

interface CallOptions {
  readonly signal?: AbortSignal;
  readonly maxRetries?: number;
}

/** The way to one vendor: a client made on first use, and the timeouts, retries and errors of its requests. */
export class Connection<Wire> {
  readonly maxRetries: number;
  readonly #model: string;
  readonly #timeoutMs: number;
  /** Private, with the key inside it, so that logging shows no secret. */
  readonly #vendor: Vendor<Wire>;
  #wire: Promise<Wire> | undefined;

  constructor(vendor: Vendor<Wire>, options: RemoteProviderOptions) {
    checkOptions(vendor.owner, vendor.name, options);
    this.maxRetries = options.maxRetries ?? 2;
    this.#model = options.model;
    this.#timeoutMs = options.timeoutMs ?? 600_000;
    this.#vendor = vendor;
  }

  /** A request with one reply, retried as the policy says. */
  request<T>(send: (wire: Wire, signal: AbortSignal) => Promise<T>, options: CallOptions): Promise<T> {
    return withRetries(async () => {
      const attempt = this.attempt(options.signal);
      try {
        const wire = await attempt.wait(() => this.wire());
        return await attempt.wait(() => send(wire, attempt.signal));
      } catch (error) {
        throw this.error(error, false);
      } finally {
        attempt.close();
      }
    }, this.retries(options));
  }

  attempt(signal: AbortSignal | undefined): Attempt {
    return new Attempt(signal, this.#timeoutMs);
  }

  retries({ maxRetries = this.maxRetries, signal }: CallOptions): RetryOptions {
    return { maxRetries: checkCount(maxRetries, "maxRetries", 0), signal };
  }

  wire(): Promise<Wire> {
    this.#wire ??= this.#vendor.connect().catch((error: unknown) => {
      this.#wire = undefined;
      throw error;
    });
    return this.#wire;
  }

  error(thrown: unknown, midStream: boolean): SpineError {
    return providerError(this.#vendor, this.#model, thrown, midStream);
  }
}
