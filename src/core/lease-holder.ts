import type { SpineError } from "./errors.js";
import type { JournalEntry } from "./journal-entry.js";
import type { Lease, RunStatus, RunStore } from "./run-store.js";
import { Scope } from "./scope.js";
import { fromStore } from "./store-calls.js";
import { startTimer } from "./timer.js";

interface ClaimOptions {
  readonly agent: string;
  readonly leaseMs: number;
  readonly signal: AbortSignal | undefined;
  /** The status to put back if the claim is granted after the caller has left. */
  readonly was: RunStatus | undefined;
}

/** One runner's hold on a stored run: it keeps the lease alive, and writes the journal under it. */
export class LeaseHolder {
  /** Hears of the first write that fails, or of the loss of the lease. Nothing is written after that. */
  onFault: ((error: SpineError) => void) | undefined;
  fault: SpineError | undefined;
  readonly #store: RunStore;
  readonly #lease: Lease;
  readonly #leaseMs: number;
  #stopHeartbeat: (() => void) | undefined;
  #released = false;

  private constructor(store: RunStore, lease: Lease, leaseMs: number) {
    this.#store = store;
    this.#lease = lease;
    this.#leaseMs = leaseMs;
    this.#beat();
  }

  static async claim(
    store: RunStore,
    runId: string,
    { agent, leaseMs, signal, was }: ClaimOptions,
  ): Promise<LeaseHolder> {
    const claiming = fromStore(() => store.claim(runId, { agent, leaseMs }));
    try {
      return new LeaseHolder(store, await new Scope().within(signal, () => claiming), leaseMs);
    } catch (error) {
      claiming.then((late) => store.release(late, was ?? "cancelled")).catch(() => {});
      throw error;
    }
  }

  async append(entries: readonly JournalEntry[], position: number): Promise<void> {
    if (this.fault) throw this.fault;
    try {
      await fromStore(() => this.#store.append(this.#lease, entries, position));
    } catch (error) {
      throw this.#fail(error as SpineError);
    }
  }

  /** If this fails the journal is still whole: the lease runs out by itself, and the next call corrects the status. */
  async release(status: RunStatus): Promise<void> {
    this.#released = true;
    this.#stopHeartbeat?.();
    await fromStore(() => this.#store.release(this.#lease, status)).catch(() => {});
  }

  /** A renewal that fails for a passing reason is tried again: writes are fenced whether or not the lease is fresh. */
  #beat(): void {
    if (this.#released || this.fault) return;
    const renew = () =>
      fromStore(() => this.#store.renew(this.#lease, this.#leaseMs))
        .catch((error: SpineError) => error.code === "lease_lost" && !this.#released && this.#fail(error))
        .then(() => this.#beat());
    this.#stopHeartbeat = startTimer(this.#leaseMs / 3, renew, { keepAlive: false });
  }

  #fail(error: SpineError): SpineError {
    this.fault ??= error;
    this.onFault?.(this.fault);
    return this.fault;
  }
}
