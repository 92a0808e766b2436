import type { FailedResult } from "./agent.js";
import type { Attempt } from "./attempt.js";
import { type ErrorInfo, errorFromInfo, toSpineError } from "./errors.js";
import { fieldsSoFar } from "./results.js";

/** Replays the run with no new work, for its messages, and records that as its end. It rejects with that end. */
export async function abandonAttempt(attempt: Attempt): Promise<never> {
  const { journal, path, outside } = attempt;
  const { waiting } = journal;
  outside.root.abandoning = true;
  // Code that has changed, or that needs a context, must not keep a run from being abandoned.
  await attempt.play(false).catch((thrown: unknown) => {
    if (toSpineError(thrown).code === "cancelled") throw thrown;
  });
  const error: ErrorInfo = {
    code: "cancelled",
    message: "The run was abandoned.",
    retryable: false,
    context: { abandoned: true },
  };
  const fields = fieldsSoFar(journal.header.runId, attempt.frame, "abandoned");
  const result: FailedResult = { status: "cancelled", ok: false, ...fields, error };
  journal.decide(Object.fromEntries(waiting.map(({ id }) => [id, { approved: false, reason: error.message }])));
  journal.record({ type: "error", path, t: journal.now(), error, result });
  throw errorFromInfo(error, result);
}
