import { cancelled, throwIfAborted } from "./errors.js";

/** A longer delay makes `setTimeout` fire at once. */
export const LONGEST_MS = 2 ** 31 - 1;

/** Calls `fire` after `ms`, however long that is. Returns what stops it. */
export function startTimer(ms: number, fire: () => void, { keepAlive = true } = {}): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (leftMs: number) => {
    const next = leftMs > LONGEST_MS ? () => wait(leftMs - LONGEST_MS) : fire;
    timer = setTimeout(next, Math.max(0, Math.min(leftMs, LONGEST_MS)));
    if (!keepAlive) timer.unref?.();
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
