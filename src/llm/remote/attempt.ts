import { LONGEST_MS, Scope, SpineError } from "../../core/index.js";
import { VendorFailure } from "./classify.js";

/**
 * The lifetime of one request. SDKs differ in what an abort does (some end the stream as if it were whole) and in
 * whether leaving a stream closes its socket, so each request has a signal of its own and no wait relies on the SDK.
 */
export class Attempt {
  readonly #scope = new Scope();
  readonly #timeoutMs: number;
  #interrupt: ((reason: unknown) => void) | undefined;

  constructor(signal: AbortSignal | undefined, timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.#scope.follow(signal);
    this.#scope.onCancel((reason) => this.#interrupt?.(reason));
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /** Waits for the server, one wait at a time. Time that the reader spends between waits does not count. */
  async wait<T>(work: () => Promise<T>, limitMs = LONGEST_MS): Promise<T> {
    if (this.#scope.reason) throw this.#scope.reason;
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await new Promise<T>((resolve, reject) => {
        const text = `nothing came within timeoutMs (${this.#timeoutMs})`;
        const timeOut = () => reject(new VendorFailure({ kind: "connection", text }));
        timer = setTimeout(timeOut, Math.min(this.#timeoutMs, limitMs, LONGEST_MS));
        this.#interrupt = reject;
        work().then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Closes the socket if the reply is still coming, and lets go of the caller's signal. */
  close(): void {
    this.#scope.cancel(new SpineError("cancelled", "Cancelled: the request has ended."));
    this.#scope.close();
  }
}
