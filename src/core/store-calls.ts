import { checkConfig } from "./checks.js";
import { isSpineError, messageOf, SpineError } from "./errors.js";
import type { RunStore, StoredRun } from "./run-store.js";
import { Scope } from "./scope.js";
import { sleep } from "./timer.js";

const METHODS = ["claim", "renew", "release", "load", "append", "list", "delete"] as const;
/** How long a cancelled run waits for its store. The lease that it leaves runs out by itself. */
const PARTING_MS = 2000;

export function checkStore(store: RunStore | undefined): RunStore {
  checkConfig(
    METHODS.every((method) => typeof store?.[method] === "function"),
    'store must be a RunStore, such as new InMemoryRunStore() or runStores.make("sqlite:./runs.db").',
  );
  return store as RunStore;
}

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

export async function loadRun(store: RunStore, runId: string, signal?: AbortSignal): Promise<StoredRun | undefined> {
  const stored = await new Scope().within(signal, () => fromStore(() => store.load(runId)));
  // Its runner died between claiming it and writing anything, so nothing has happened yet.
  return stored?.entries.length ? stored : undefined;
}

export function noSuchRun(runId: string): SpineError {
  return new SpineError("not_found", `The store has no run "${runId}". Check the id, or start it with step().`, {
    context: { runId },
  });
}

/** Waits for a last call to the store however it ends, though not for long once the caller has cancelled. */
export async function parting(call: Promise<unknown> | undefined, signal: AbortSignal | undefined): Promise<void> {
  const ended = call?.catch(() => {});
  await new Scope()
    .within(signal, () => ended)
    .catch(async () => {
      const over = new AbortController();
      await Promise.race([ended, sleep(PARTING_MS, over.signal)]);
      over.abort();
    });
}
