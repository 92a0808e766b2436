import { isSpineError, messageOf, SpineError } from "./errors.js";
import type { JournalEntry } from "./journal-entry.js";
import type { Lease, RunStatus, RunStore } from "./run-store.js";
import { startTimer } from "./timer.js";

export const DEFAULT_LEASE_MS = 30_000;

/** Calls a store. Whatever a third party's store throws becomes `store_failed`. */
export async function fromStore<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw isSpineError(cause) ? cause : storeFailed(messageOf(cause), cause);
  }
}

export function storeFailed(reason: string, cause?: unknown): SpineError {
  return new SpineError(
    "store_failed",
    `The run store failed: ${reason.replace(/\.$/, "")}. Once it works again, call again with the same runId.`,
    { retryable: true, cause },
  );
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

  constructor(store: RunStore, lease: Lease, leaseMs: number) {
    this.#store = store;
    this.#lease = lease;
    this.#leaseMs = leaseMs;
    this.#beat();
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
