import { AsyncLocalStorage } from "node:async_hooks";
import type { JsonObject } from "../../../../core/index.js";
import type { LiveAsk, OpenCall } from "./open-call.js";
import type { Ask } from "./sdk.js";

/** An HTTP response is read in the context of the request that it answers. */
const origin = /* @__PURE__ */ new AsyncLocalStorage<OpenCall | undefined>();

/**
 * Finds the call that a 2025 server's request belongs to. Over stdio nothing says, so the request is held until every
 * call that could have made it has ended, but for as many as there are requests. Those are paired in order.
 */
export class AskRouter {
  readonly #calls = new Set<OpenCall>();
  #held: { readonly live: LiveAsk; suspects: OpenCall[] }[] = [];

  within<T>(call: OpenCall | undefined, send: () => T): T {
    return call || origin.getStore() ? origin.run(call, send) : send();
  }

  add(call: OpenCall): void {
    this.#calls.add(call);
  }

  remove(call: OpenCall): void {
    this.#calls.delete(call);
    this.#assign();
  }

  /** `undefined` when no call is in flight. */
  route(ask: Ask, signal: AbortSignal): Promise<JsonObject> | undefined {
    const calls = [...this.#calls];
    if (calls.length === 0) return undefined;
    const known = origin.getStore();
    const working = calls.filter((call) => !call.isAsking);
    const suspects = known && this.#calls.has(known) ? [known] : working.length > 0 ? working : calls;
    return new Promise((resolve, reject) => {
      this.#held.push({ live: { ask, signal, resolve, reject }, suspects });
      this.#assign();
    });
  }

  #assign(): void {
    this.#held = this.#held.filter((held) => {
      held.suspects = held.suspects.filter((call) => this.#calls.has(call));
      const [only, another] = held.suspects;
      if (!only) held.live.reject(new Error("The call that this belongs to has ended."));
      else if (!another) only.receive(held.live);
      return another && !held.live.signal.aborted;
    });
    const all = [...new Set(this.#held.flatMap(({ suspects }) => suspects))];
    if (all.length > this.#held.length) return;
    // A wrong guess here would show one person's question to another.
    const shared = new Set(all.map((call) => call.principalId)).size > 1;
    for (const [index, { live }] of this.#held.splice(0).entries()) {
      if (shared) live.reject(new Error("The client cannot tell whose call this belongs to. Call again."));
      else all[index % all.length]?.receive(live);
    }
  }
}
