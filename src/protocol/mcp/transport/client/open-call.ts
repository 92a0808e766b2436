import { isObject, type JsonObject, randomId, Scope, SpineError } from "../../../../core/index.js";
import type { McpCallOptions } from "../../index.js";
import { Deadline } from "./deadline.js";
import type { Ask } from "./sdk.js";

/** A request of a 2025 server, which waits on its connection for the answer. */
export interface LiveAsk {
  readonly ask: Ask;
  readonly signal: AbortSignal;
  resolve(answer: JsonObject): void;
  reject(error: Error): void;
}

/** How far a request has come, as JSON for the journal. A 2025 call goes on by its `callId`, a 2026 one by `state`. */
export type Turn =
  | { readonly result: JsonObject }
  | { readonly asks: Readonly<Record<string, Ask>>; readonly state?: string; readonly callId?: string };

/** One request on the wire. It outlives the tool call that made it, which ends whenever its run pauses. */
export class OpenCall {
  readonly id = randomId();
  readonly deadline = new Deadline();
  /** A call outside any run counts as a run of its own. */
  readonly run: string;
  readonly principal: string | undefined;
  onProgress: McpCallOptions["onProgress"];
  readonly #life = new Scope();
  readonly #asks: LiveAsk[] = [];
  readonly #outcome: Promise<JsonObject>;
  #shown: LiveAsk | undefined;
  #suspected = false;
  #wake: (() => void) | undefined;

  constructor(
    owner: { readonly run?: string; readonly principal?: string },
    send: (call: OpenCall, signal: AbortSignal) => Promise<JsonObject>,
  ) {
    this.run = owner.run ?? this.id;
    this.principal = owner.principal;
    this.#outcome = send(this, this.#life.signal);
    // It may fail while its run is paused, with nobody to hear until the resume.
    this.#outcome.catch(() => {});
  }

  get isAsking(): boolean {
    return [this.#shown, ...this.#asks].some((live) => live && !live.signal.aborted);
  }

  /** While a request that may be this call's waits in the router, the delay is not the server's. */
  suspect(suspected: boolean): void {
    if (suspected === this.#suspected) return;
    this.#suspected = suspected;
    this.deadline.hold(suspected || this.isAsking);
  }

  receive(live: LiveAsk): void {
    this.#asks.push(live);
    this.deadline.hold(true);
    this.#wake?.();
  }

  answer(answer: JsonObject): void {
    this.#shown?.resolve(answer);
    this.#shown = undefined;
    this.deadline.hold(this.#suspected || this.isAsking);
  }

  /** Waits for the result, or for the next thing that the server asks. */
  async next({ signal, onProgress }: McpCallOptions): Promise<Turn> {
    this.onProgress = onProgress;
    const asked = new Promise<undefined>((resolve) => {
      this.#wake = () => resolve(undefined);
      if (this.#asks.length > 0) this.#wake();
    });
    const result = await this.#life.within(signal, () => Promise.race([this.#outcome, asked]));
    if (result?.resultType === "input_required") {
      const asks = (isObject(result.inputRequests) ? result.inputRequests : {}) as unknown as Record<string, Ask>;
      return { asks, state: result.requestState as string | undefined };
    }
    if (result) return { result };
    const live = this.#asks.shift() as LiveAsk;
    this.#shown = live;
    return { asks: { ask: { method: live.ask.method, params: live.ask.params } }, callId: this.id };
  }

  /** Tells the server that nobody waits for it any more. */
  drop(): void {
    for (const live of [this.#shown, ...this.#asks]) live?.reject(new Error("The client has given up this call."));
    this.#life.cancel(new SpineError("cancelled", "Cancelled."));
  }
}
