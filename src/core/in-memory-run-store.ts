import { randomId } from "./hash.js";
import {
  type Lease,
  leaseLost,
  type RunFilter,
  type RunStatus,
  type RunStore,
  type RunSummary,
  readFilter,
  runBusy,
  type StoredRun,
} from "./run-store.js";

interface Kept {
  readonly runId: string;
  readonly agent: string;
  readonly createdAt: number;
  /** As JSON text, so that nothing is shared with the writer or a reader. */
  readonly batches: string[];
  status: RunStatus;
  updatedAt: number;
  token: string | undefined;
  leasedUntil: number;
}

type Place = Pick<RunSummary, "runId" | "createdAt">;

const newestFirst = (a: Place, b: Place) =>
  b.createdAt - a.createdAt || Number(a.runId < b.runId) - Number(a.runId > b.runId);

/** Keeps runs for as long as it lives, under the same rules as a database. */
export class InMemoryRunStore implements RunStore {
  readonly #runs = new Map<string, Kept>();

  async claim(runId: string, { agent, leaseMs }: { readonly agent: string; readonly leaseMs: number }): Promise<Lease> {
    const now = Date.now();
    const run = this.#free(runId) ?? { runId, agent, createdAt: now, batches: [] };
    const token = randomId();
    this.#runs.set(runId, { ...run, status: "running", updatedAt: now, token, leasedUntil: now + leaseMs });
    return { runId, token };
  }

  async renew(lease: Lease, leaseMs: number): Promise<void> {
    const now = Date.now();
    Object.assign(this.#held(lease), { updatedAt: now, leasedUntil: now + leaseMs });
  }

  async release({ runId, token }: Lease, status: RunStatus): Promise<void> {
    const run = this.#runs.get(runId);
    if (run?.token === token) Object.assign(run, { status, updatedAt: Date.now(), token: undefined, leasedUntil: 0 });
  }

  async load(runId: string): Promise<StoredRun | undefined> {
    const run = this.#runs.get(runId);
    return run && { ...summarize(run), entries: run.batches.flatMap((batch): unknown[] => JSON.parse(batch)) };
  }

  async append(lease: Lease, entries: readonly unknown[]): Promise<void> {
    this.#held(lease).batches.push(JSON.stringify(entries));
  }

  async list(filter?: RunFilter): Promise<RunSummary[]> {
    const { statuses, olderThanMs, limit, after } = readFilter(filter);
    const latest = olderThanMs === undefined ? Number.POSITIVE_INFINITY : Date.now() - olderThanMs;
    const wanted = (run: Kept) =>
      statuses.includes(run.status) && run.updatedAt <= latest && (!after || newestFirst(after, run) < 0);
    return [...this.#runs.values()].filter(wanted).sort(newestFirst).slice(0, limit).map(summarize);
  }

  async delete(runId: string): Promise<boolean> {
    return this.#free(runId) !== undefined && this.#runs.delete(runId);
  }

  async close(): Promise<void> {}

  #free(runId: string): Kept | undefined {
    const run = this.#runs.get(runId);
    const leftMs = (run?.leasedUntil ?? 0) - Date.now();
    if (leftMs > 0) throw runBusy(runId, leftMs);
    return run;
  }

  #held({ runId, token }: Lease): Kept {
    const run = this.#runs.get(runId);
    if (!run || run.token !== token) throw leaseLost(runId);
    return run;
  }
}

function summarize({ runId, agent, status, createdAt, updatedAt, leasedUntil }: Kept): RunSummary {
  return { runId, agent, status, createdAt, updatedAt, busy: leasedUntil > Date.now() };
}
