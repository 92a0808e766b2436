import { isSpineError, messageOf, sleep } from "../core/index.js";
import { show } from "./assertions.js";
import type { Invariant, Subject, Trial } from "./invariant.js";

export interface ConformanceResult {
  readonly subject: string;
  readonly invariant: string;
  readonly status: "passed" | "failed" | "skipped";
  /** What broke and on which input, or why the invariant could not be exercised. */
  readonly message?: string;
}

type Verdict = Pick<ConformanceResult, "status" | "message">;
export type FullSubject<Instance, Sample> = Extract<Subject<Instance, Sample, string>, { make: unknown }>;

class Skip extends Error {}

/** Checks one invariant on a fresh instance of one subject. It never rejects, and never waits for ever. */
export async function runCell<Instance, Sample>(
  invariant: Invariant<Instance, Sample, string>,
  subject: FullSubject<Instance, Sample>,
  timeoutMs: number,
): Promise<Verdict> {
  const lacked = invariant.needs?.find((ability) => subject.lacks?.includes(ability));
  if (lacked) return { status: "skipped", message: `The subject lacks "${lacked}".` };

  const trial = new CellTrial(subject);
  let verdict: Verdict = { status: "passed" };
  try {
    await inTime(timeoutMs, async () => invariant.check(await trial.make(), trial));
  } catch (error) {
    verdict =
      error instanceof Skip
        ? { status: "skipped", message: error.message }
        : { status: "failed", message: trial.explain(error, invariant.reason) };
  }
  for (const cleanup of trial.end()) {
    await inTime(timeoutMs, cleanup).catch((error) => {
      if (verdict.status !== "failed") verdict = { status: "failed", message: `Teardown failed: ${messageOf(error)}` };
    });
  }
  return verdict;
}

async function inTime(timeoutMs: number, work: () => unknown): Promise<void> {
  const timer = new AbortController();
  const timeUp = sleep(timeoutMs, timer.signal).then(() => {
    throw new Error(`It did not finish within ${timeoutMs} ms. If it is only slow, raise timeoutMs.`);
  });
  try {
    await Promise.race([timeUp, (async () => work())()]);
  } finally {
    timer.abort();
  }
}

class CellTrial<Instance, Sample> implements Trial<Instance, Sample> {
  readonly samples: readonly Sample[];
  readonly #subject: FullSubject<Instance, Sample>;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #cleanups: (() => unknown)[] = [];
  #making = false;
  #input: string | undefined;

  constructor(subject: FullSubject<Instance, Sample>) {
    this.#subject = subject;
    this.samples = subject.samples ?? [];
  }

  readonly make = async (): Promise<Instance> => {
    this.#making = true;
    const instance = await this.#subject.make();
    if (instance === undefined || instance === null) throw new Error("It must return the instance.");
    this.#making = false;
    this.defer(() => this.#subject.teardown?.(instance));
    // An instance that arrives after the time is up is torn down, not checked.
    this.signal.throwIfAborted();
    return instance;
  };

  readonly each = async <Input>(inputs: readonly Input[], check: (input: Input) => unknown): Promise<void> => {
    const skips: Skip[] = [];
    for (const input of inputs) {
      this.signal.throwIfAborted();
      this.#input = show(input);
      try {
        await check(input);
      } catch (error) {
        if (!(error instanceof Skip)) throw error;
        skips.push(error);
      }
    }
    this.#input = undefined;
    if (skips.length === inputs.length) throw skips[0] ?? new Skip("There was no input to try. Give it samples.");
  };

  readonly skip = (reason: string): never => {
    throw new Skip(reason);
  };

  readonly defer = (cleanup: () => unknown): void => {
    // Once the verdict is given, a fault in cleaning up has nowhere to be reported.
    if (this.signal.aborted) (async () => cleanup())().catch(() => {});
    else this.#cleanups.unshift(cleanup);
  };

  explain(error: unknown, reason: string): string {
    const fault = isSpineError(error) ? `${error.code}: ${error.message}` : messageOf(error);
    if (this.#making) return `The subject's factory failed: ${fault}`;
    return [`Broken: ${reason}`, `Found: ${fault}`, ...(this.#input ? [`Input: ${this.#input}`] : [])].join("\n");
  }

  /** Stops the work that is left, and gives the cleanups, latest first. */
  end(): readonly (() => unknown)[] {
    this.#controller.abort();
    return this.#cleanups;
  }
}
