import { checkConfig, checkCount } from "./checks.js";
import { SpineError } from "./errors.js";

/** `running` with no live lease means that its runner died. Only `completed` and `abandoned` are final. */
export type RunStatus = "running" | "paused" | "completed" | "failed" | "cancelled" | "abandoned";

export const RUN_STATUSES: readonly RunStatus[] = [
  "running",
  "paused",
  "completed",
  "failed",
  "cancelled",
  "abandoned",
];

/** The right to write to one run. It holds until it is released, or has run out and someone else has claimed the run. */
export interface Lease {
  readonly runId: string;
  readonly token: string;
}

/** Times are milliseconds since 1970, by the store's clock. */
export interface RunSummary {
  readonly runId: string;
  readonly agent: string;
  readonly status: RunStatus;
  readonly createdAt: number;
  /** When it was last claimed, renewed or released. */
  readonly updatedAt: number;
  /** Whether a lease on it is live. */
  readonly busy: boolean;
}

export interface StoredRun extends RunSummary {
  /** All that was appended, in order. */
  readonly entries: readonly unknown[];
}

export interface RunFilter {
  readonly status?: RunStatus | readonly RunStatus[];
  /** Only runs that have not been updated for at least this long. */
  readonly olderThanMs?: number;
  /** The size of a page. 100 by default. */
  readonly limit?: number;
  /** The last run of the page before. It may have been deleted since. */
  readonly after?: Pick<RunSummary, "runId" | "createdAt">;
}

/**
 * Keeps journals, and lets one runner at a time write to each. Ids and entries come back exactly as they were given.
 * Every method is atomic, also against other processes, and what it wrote is durable once it resolves.
 */
export interface RunStore {
  /** Makes the run if it is new, and sets it `running`. Rejects with `run_busy` while another lease is live. */
  claim(runId: string, options: { readonly agent: string; readonly leaseMs: number }): Promise<Lease>;
  /** Rejects with `lease_lost` once the lease no longer holds. */
  renew(lease: Lease, leaseMs: number): Promise<void>;
  /** Sets the status and frees the run. With a lease that no longer holds, it does nothing. */
  release(lease: Lease, status: RunStatus): Promise<void>;
  /** Rejects with `invalid_state` rather than give a journal that is not whole. */
  load(runId: string): Promise<StoredRun | undefined>;
  /**
   * Adds all the JSON `entries` or none. `position` is how many the run has already. Rejects with `lease_lost` once
   * the lease no longer holds.
   */
  append(lease: Lease, entries: readonly unknown[], position: number): Promise<void>;
  /** One page, newest first. */
  list(filter?: RunFilter): Promise<RunSummary[]>;
  /** Resolves to whether the run was there. Rejects with `run_busy` while a lease on it is live. */
  delete(runId: string): Promise<boolean>;
  /** Lets go of connections and files. */
  close?(): Promise<void>;
}

export function runBusy(runId: string, retryAfterMs: number): SpineError {
  return new SpineError(
    "run_busy",
    `The run "${runId}" has a runner. Try again when that has ended or, if it died, in ${Math.ceil(retryAfterMs / 1000)} s.`,
    { retryable: true, context: { runId, retryAfterMs } },
  );
}

export function leaseLost(runId: string): SpineError {
  return new SpineError(
    "lease_lost",
    `This runner no longer holds the run "${runId}", so it has stopped. Resume the run to get its result. ` +
      "If the process was only slow, raise leaseMs.",
    { retryable: true, context: { runId } },
  );
}

/** A filter with its defaults. */
export function readFilter({ status = RUN_STATUSES, olderThanMs, limit = 100, after }: RunFilter = {}) {
  const statuses = [status].flat();
  const unknown = statuses.find((each) => !RUN_STATUSES.includes(each));
  checkConfig(unknown === undefined, `There is no status "${unknown}". Choose from ${RUN_STATUSES.join(", ")}.`);
  checkConfig(
    olderThanMs === undefined || (Number.isFinite(olderThanMs) && olderThanMs >= 0),
    "olderThanMs must be a number of 0 or more.",
  );
  checkConfig(
    after === undefined || (typeof after?.runId === "string" && Number.isFinite(after.createdAt)),
    "after must be the last run of the page before.",
  );
  return { statuses, olderThanMs, limit: checkCount(limit, "limit", 1), after };
}
