import {
  isSpineError,
  type Lease,
  messageOf,
  type RunFilter,
  type RunStatus,
  type RunStore,
  SpineError,
  storeFailed,
} from "../core/index.js";
import { codeOf, type Database } from "./database.js";

type Store = Required<RunStore>;

/** Room for the remedy that ends a driver's longer messages, such as mysql2's on connecting without TLS. */
const LONGEST_REASON = 600;

/** A SQL store that loads its libraries and connects on first use, and again if that failed. */
export class LazyRunStore implements Store {
  readonly #what: string;
  /** Private, with the URL inside it, so that logging the store shows no password. */
  readonly #connect: () => Promise<Database>;
  readonly #calls = new Set<Promise<unknown>>();
  #opening: Promise<Store> | undefined;
  #closing: Promise<void> | undefined;

  /** `what` names the database in errors. */
  constructor(what: string, connect: () => Promise<Database>) {
    this.#what = what;
    this.#connect = connect;
  }

  claim(runId: string, options: { readonly agent: string; readonly leaseMs: number }) {
    return this.#use((store) => store.claim(runId, options));
  }

  renew(lease: Lease, leaseMs: number) {
    return this.#use((store) => store.renew(lease, leaseMs));
  }

  release(lease: Lease, status: RunStatus) {
    return this.#use((store) => store.release(lease, status));
  }

  load(runId: string) {
    return this.#use((store) => store.load(runId));
  }

  append(lease: Lease, entries: readonly unknown[], position: number) {
    return this.#use((store) => store.append(lease, entries, position));
  }

  list(filter?: RunFilter) {
    return this.#use((store) => store.list(filter));
  }

  delete(runId: string) {
    return this.#use((store) => store.delete(runId));
  }

  /** Lets the calls in flight end first. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#calls).then(async () => (await this.#opening)?.close());
    return this.#closing;
  }

  async #use<T>(work: (store: Store) => Promise<T>): Promise<T> {
    if (this.#closing) throw new SpineError("closed", "This run store is closed. Make a new one.");
    this.#opening ??= this.#open();
    const call = this.#opening.then(work);
    this.#calls.add(call);
    try {
      return await call;
    } catch (error) {
      throw isSpineError(error) ? error : this.#failure(error);
    } finally {
      this.#calls.delete(call);
    }
  }

  async #open(): Promise<Store> {
    try {
      const { SqlRunStore } = await import("./sql-run-store.js");
      return await SqlRunStore.open(await this.#connect());
    } catch (error) {
      this.#opening = undefined;
      throw error;
    }
  }

  /** A driver's error is not kept as the cause: it can hold the statement, and so the conversation. */
  #failure(error: unknown): SpineError {
    const code = codeOf(error);
    const said =
      error instanceof AggregateError && typeof code === "string" ? code : messageOf(error).slice(0, LONGEST_REASON);
    if (!/disk image is malformed|not a database/.test(said)) return storeFailed(`${this.#what}: ${said}`);
    return new SpineError(
      "invalid_state",
      `${this.#what} is damaged (${said}). Check the path, or restore it from a backup.`,
    );
  }
}
