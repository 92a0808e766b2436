import { expect, test, vi } from "vitest";
import { SpineError } from "../core/index.js";
import { delaysMs } from "./backoff.js";
import { withRetries } from "./retry.js";

const failing = (retryable: boolean, retryAfterMs?: number) =>
  vi.fn(() => Promise.reject(new SpineError("unavailable", "Down.", { retryable, context: { retryAfterMs } })));

test.each([
  ["a retryable failure", failing(true, 0), 3],
  ["a final failure", failing(false, 0), 1],
  ["a delay of over a minute", failing(true, 61_000), 1],
])("%s ends with the error itself", async (_label, attempt, times) => {
  await expect(withRetries(attempt, { maxRetries: 2 })).rejects.toMatchObject({ code: "unavailable" });
  expect(attempt).toHaveBeenCalledTimes(times);
});

test("the wait is at least the stated delay, and an abort ends it", async () => {
  const controller = new AbortController();
  const delays: number[] = [];
  const onRetry = (_error: SpineError, delayMs: number) => {
    delays.push(delayMs);
    queueMicrotask(() => controller.abort());
  };
  const retrying = withRetries(failing(true, 50_000), { maxRetries: 2, signal: controller.signal, onRetry });
  await expect(retrying).rejects.toMatchObject({ code: "cancelled" });
  expect(delays[0]).toBeGreaterThanOrEqual(50_000);
});

test("the backoff never passes eight seconds", () => {
  const delays = delaysMs();
  expect(Math.max(...Array.from({ length: 50 }, () => delays.next().value))).toBeLessThanOrEqual(8000);
});
