import type { WireEvent } from "./wire.js";

const MAX_UNREAD = 10_000;

/** The events of a task on their way to one caller. */
export class Feed implements AsyncIterable<WireEvent> {
  readonly #unread: WireEvent[] = [];
  #ended = false;
  #wake: (() => void) | undefined;

  /** `signal` aborts when the caller has left. */
  constructor(signal: AbortSignal) {
    this.#ended = signal.aborted;
    signal.addEventListener("abort", () => this.end(), { once: true });
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** A caller that has stopped reading is dropped. It can subscribe again. */
  push(event: WireEvent): void {
    if (this.#ended) return;
    if (this.#unread.push(event) >= MAX_UNREAD) this.end();
    this.#wake?.();
  }

  end(): void {
    this.#ended = true;
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<WireEvent> {
    while (!this.#ended || this.#unread.length > 0) {
      if (this.#unread.length > 0) yield* this.#unread.splice(0);
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
