import type { AgentResult, FailedResult, StepOptions } from "./agent.js";
import { Attempt, type RootCall } from "./attempt.js";
import { checkConfig, checkCount } from "./checks.js";
import { isSpineError, SpineError, toSpineError } from "./errors.js";
import { randomId } from "./hash.js";
import { Journal } from "./journal.js";
import { DEFAULT_LEASE_MS, fromStore, LeaseHolder } from "./lease-holder.js";
import { failed, fieldsSoFar } from "./results.js";
import type { RunStatus, RunStore, StoredRun } from "./run-store.js";
import { Scope } from "./scope.js";
import { sleep } from "./timer.js";

/** On the options of `resume` and `abandon`: the run must exist, and its task is the recorded one. */
export const FROM_STORE: unique symbol = /* @__PURE__ */ Symbol.for("spineagent.fromStore");

export type StoredOptions = StepOptions & { readonly [FROM_STORE]?: "resume" | "abandon" };

const METHODS = ["claim", "renew", "release", "load", "append", "list", "delete"] as const;
const MAX_ID_LENGTH = 1000;
/** How long a cancelled run waits for its store. The lease that it leaves runs out by itself. */
const PARTING_MS = 2000;
/** These refuse a resume, and leave the run as it was. */
const REFUSALS: readonly string[] = ["replay_diverged", "guard_missing", "invalid_decision", "invalid_config"];

export function checkStore(store: RunStore | undefined): RunStore {
  checkConfig(
    METHODS.every((method) => typeof store?.[method] === "function"),
    'store must be a RunStore, such as new InMemoryRunStore() or runStores.make("sqlite:./runs.db").',
  );
  return store as RunStore;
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

/** A run whose journal is in a store: load, claim, play, and release. */
export async function runDurably(call: RootCall): Promise<AgentResult> {
  const { options, performer } = call;
  const store = checkStore(options.store);
  const leaseMs = checkCount(options.leaseMs ?? DEFAULT_LEASE_MS, "leaseMs", 1);
  const runId = options.runId ?? options.resume?.runId ?? randomId();
  checkConfig(Number.isFinite(leaseMs), "leaseMs must be finite: a run whose runner dies is free only when it ends.");
  checkConfig(runId.length <= MAX_ID_LENGTH, `runId must have at most ${MAX_ID_LENGTH} characters.`);

  // A first look, so that neither a finished run nor a call that is refused takes the lease.
  const before = await loadRun(store, runId, options.signal);
  let attempt = open(before, runId, call);
  if (attempt.finished && before?.status !== "running") return attempt.play(true);

  const claiming = fromStore(() => store.claim(runId, { agent: performer.name, leaseMs }));
  const lease = await new Scope()
    .within(options.signal, () => claiming)
    .catch((error: unknown) => {
      // The claim may still be granted after the caller has left.
      void claiming.then((late) => store.release(late, before?.status ?? "cancelled")).catch(() => {});
      if (!attempt.finished) throw error;
    });
  if (!lease) return attempt.play(true);

  const holder = new LeaseHolder(store, lease, leaseMs);
  let status: RunStatus = before?.status ?? "failed";
  let result: AgentResult;
  try {
    const stored = await loadRun(store, runId, options.signal);
    if (stored?.entries.length !== before?.entries.length) {
      status = "failed";
      attempt = open(stored, runId, call, (journal) => {
        status = journal.status ?? status;
      });
    }
    result = await playStored(attempt, holder, stored?.entries.length ?? 0, options);
    status = result.status;
  } catch (error) {
    const { code } = toSpineError(error);
    if (attempt.journal.status === "abandoned") status = "abandoned";
    else if (!REFUSALS.includes(code)) status = code === "cancelled" ? "cancelled" : "failed";
    throw error;
  } finally {
    await parting(holder.release(status), options.signal);
  }
  // After the release, so that whoever answers at once finds the run free.
  return attempt.announce(result);
}

function open(
  stored: StoredRun | undefined,
  runId: string,
  call: RootCall,
  onOpen?: (journal: Journal) => void,
): Attempt {
  const options: StoredOptions = call.options;
  if (!stored && (options[FROM_STORE] || options.resume || Object.keys(options.decisions ?? {}).length > 0))
    throw noSuchRun(runId);
  const journal = stored ? Journal.fromEntries(stored.entries) : Journal.begin(runId, call);
  onOpen?.(journal);
  // The store is the truth, which is what makes a state good for one resume only.
  if (options.resume && Journal.fromState(options.resume).header.nonce !== journal.header.nonce) {
    throw new SpineError("invalid_state", `This state is not that of the stored run "${runId}". Leave resume out.`);
  }
  const attempt = new Attempt(journal, options[FROM_STORE] ? { ...call, task: journal.header.task } : call);
  if (options.decisions && !attempt.finished) journal.decide(options.decisions);
  return attempt;
}

async function playStored(attempt: Attempt, holder: LeaseHolder, stored: number, options: StoredOptions) {
  const { journal, outside } = attempt;
  if (attempt.finished) return attempt.play(true);
  journal.writeTo(holder, stored);
  holder.onFault = (error) => outside.scope.cancel(error);
  outside.root.abandoning = options[FROM_STORE] === "abandon";
  outside.root.abortable = true;
  try {
    await outside.scope.within(options.signal, () => journal.flush());
    const result = await (outside.root.abandoning ? abandonWith(attempt) : attempt.play(true));
    await journal.flush();
    return result;
  } catch (error) {
    if (journal.status !== "abandoned") attempt.recordFailure(error);
    await parting(
      journal.flush()?.catch(() => {}),
      options.signal,
    );
    // What was not stored did not happen, so the store's fault outranks the run's own ending.
    const reported = holder.fault ?? error;
    throw isSpineError(reported) && reported.result ? reported : failed(outside, reported, attempt.frame);
  }
}

/** Replays the run with no new work, for its messages, and records that as its end. */
async function abandonWith(attempt: Attempt): Promise<AgentResult> {
  const { journal, path } = attempt;
  const waiting = journal.waiting;
  // Code that has changed, or that needs a context, must not keep a run from being abandoned.
  const replayed = await attempt.play(true).catch((error: unknown) => {
    if (toSpineError(error).code === "cancelled") throw error;
  });
  if (replayed?.ok) return replayed;
  const error = new SpineError("cancelled", "The run was abandoned.", { context: { abandoned: true } }).toJSON();
  const result: FailedResult = {
    status: "cancelled",
    ok: false,
    ...fieldsSoFar(journal.header.runId, attempt.frame, "abandoned"),
    error,
  };
  journal.decide(Object.fromEntries(waiting.map(({ id }) => [id, { approved: false, reason: error.message }])));
  journal.record({ type: "error", path, t: journal.now(), error, result });
  throw new SpineError(error.code, error.message, { context: error.context, result });
}

/** Waits for the store, though not for long once the caller has cancelled. */
async function parting(work: Promise<unknown> | undefined, signal: AbortSignal | undefined): Promise<void> {
  const over = new AbortController();
  await new Scope().within(signal, () => work).catch(() => Promise.race([work, sleep(PARTING_MS, over.signal)]));
  over.abort();
}
