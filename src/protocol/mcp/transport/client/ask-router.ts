import { AsyncLocalStorage } from "node:async_hooks";
import type { JsonObject } from "../../../../core/index.js";
import { Deadline } from "./deadline.js";
import type { LiveAsk, OpenCall } from "./open-call.js";
import type { Ask } from "./sdk.js";

/** An HTTP response is read in the context of the request that it answers. */
const origin = /* @__PURE__ */ new AsyncLocalStorage<OpenCall | undefined>();

const ENDED = "The call that this belongs to has ended.";
const UNCERTAIN =
  "The client cannot tell whose call this request belongs to, so it is refused: another run's call is at work, " +
  "or another principal's is paused or was given up. Give each run its own MCP client, or use a server on the 2026 revision.";

interface Held {
  readonly live: LiveAsk;
  /** The suspects' own deadlines are held, so this one ends the wait for a suspect that hangs. */
  readonly patience: Deadline;
  suspects: OpenCall[];
}

/**
 * Finds the call that a 2025 server's request belongs to. Where the wire does not say, the request is refused unless
 * the calls at work are one run's, and those that are paused or given up have that run's principal. It is then held until those have ended, but for as many as there
 * are requests, and these are paired in order.
 */
export class AskRouter {
  readonly #calls = new Set<OpenCall>();
  /** The principals of calls that were given up. A server may work on regardless, and never says when it has stopped. */
  readonly #abandoned = new Set<string | undefined>();
  readonly #held = new Set<Held>();
  readonly #timeoutMs: number;
  readonly #warn: (message: string) => void;

  constructor(timeoutMs: number, warn: (message: string) => void) {
    this.#timeoutMs = timeoutMs;
    this.#warn = warn;
  }

  within<T>(call: OpenCall | undefined, send: () => T): T {
    return call || origin.getStore() ? origin.run(call, send) : send();
  }

  add(call: OpenCall): void {
    this.#calls.add(call);
  }

  remove(call: OpenCall, answered: boolean): void {
    // Two principals already rule out every run, so more need not be kept.
    if (this.#calls.delete(call) && !answered && this.#abandoned.size < 2) this.#abandoned.add(call.principal);
    call.suspect(false);
    this.#assign();
  }

  progressed(call: OpenCall): void {
    for (const { suspects, patience } of this.#held) if (suspects.includes(call)) patience.extend();
  }

  /** `undefined` when no call could have made the request. */
  route(ask: Ask, signal: AbortSignal): Promise<JsonObject> | undefined {
    const known = origin.getStore();
    if (!known && this.#calls.size === 0 && this.#abandoned.size === 0) return undefined;
    return new Promise((resolve, reject) => {
      const live = { ask, signal, resolve, reject };
      if (!known) this.#hold(live);
      else if (this.#calls.has(known)) known.receive(live);
      else reject(new Error(ENDED));
    });
  }

  #hold(live: LiveAsk): void {
    const calls = [...this.#calls];
    const working = calls.filter((call) => !call.isAsking);
    const suspects = working.length > 0 ? working : calls;
    const principals = new Set([...this.#abandoned, ...calls.map(({ principal }) => principal)]);
    // Waiting would prove nothing: a server can answer a call and leave that call's form open.
    if (calls.length > 0 && (principals.size > 1 || new Set(suspects.map(({ run }) => run)).size > 1)) {
      live.reject(new Error(UNCERTAIN));
      this.#warn(UNCERTAIN);
      return;
    }
    const held = { live, patience: new Deadline(), suspects };
    this.#held.add(held);
    held.patience.start(this.#timeoutMs, () => this.#assign(true));
    live.signal.addEventListener("abort", () => this.#assign(), { once: true });
    this.#assign();
  }

  #assign(now = false): void {
    for (const held of this.#held) {
      held.suspects = held.suspects.filter((call) => this.#calls.has(call) && !held.live.signal.aborted);
      if (held.suspects.length <= 1) this.#give(held, held.suspects[0]);
    }
    const waiting = [...this.#held];
    const all = new Set(waiting.flatMap(({ suspects }) => suspects));
    if (now || all.size <= waiting.length) {
      for (const held of waiting) {
        const call = held.suspects.find((suspect) => all.delete(suspect));
        this.#give(held, call ?? held.suspects[0]);
      }
      all.clear();
    }
    for (const call of this.#calls) call.suspect(all.has(call));
  }

  #give(held: Held, call: OpenCall | undefined): void {
    this.#held.delete(held);
    held.patience.stop();
    if (call) call.receive(held.live);
    else held.live.reject(new Error(ENDED));
  }
}
