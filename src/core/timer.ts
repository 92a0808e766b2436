import { cancelled, throwIfAborted } from "./errors.js";

/** A longer delay makes `setTimeout` fire at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** Calls `fire` after `ms`, however long that is. Returns what stops it. */
export function startTimer(ms: number, fire: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (leftMs: number) => {
    timer =
      leftMs > LONGEST_MS ? setTimeout(wait, LONGEST_MS, leftMs - LONGEST_MS) : setTimeout(fire, Math.max(0, leftMs));
  };
  wait(ms);
  return () => clearTimeout(timer);
}

/** Waits `ms`, or rejects with `cancelled` when `signal` aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  throwIfAborted(signal);
  await new Promise<void>((resolve, reject) => {
    const abort = () => {
      stop();
      reject(cancelled(signal));
    };
    const stop = startTimer(ms, () => {
      signal?.removeEventListener("abort", abort);
      resolve();
    });
    signal?.addEventListener("abort", abort, { once: true });
  });
}
