import { NO_TIMEOUT } from "./sdk.js";

/** A timer that can be put back, and held while the wait is not the server's doing. It keeps no process alive. */
export class Deadline {
  #timer: NodeJS.Timeout | undefined;
  #held = false;

  start(ms: number, fire: () => void): void {
    this.#timer = setTimeout(() => this.#held || fire(), Math.min(ms, NO_TIMEOUT)).unref();
  }

  extend(): void {
    this.#timer?.refresh();
  }

  hold(held: boolean): void {
    this.#held = held;
    this.extend();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
