import type { JsonSchema } from "../core/index.js";
import { limits } from "./sample-fit.js";

/** Proposes 1, 2, 3 and so on, or the multiples nearest to those within the bounds, and then fractions. */
export function* numbers(all: readonly JsonSchema[]): Generator<number> {
  const low = Math.max(-Number.MAX_VALUE, ...limits(all, "minimum"), ...limits(all, "exclusiveMinimum"));
  const high = Math.min(Number.MAX_VALUE, ...limits(all, "maximum"), ...limits(all, "exclusiveMaximum"));
  const step = Math.max(0, ...limits(all, "multipleOf")) || 1;
  const nearest = Math.min(Math.max(1, low), high);
  // Beyond 2^53 the next multiple is the same number.
  const stride = Math.ceil(Math.abs(nearest / step) * Number.EPSILON) || 1;
  // Fifteen digits drop the noise of 3 * 0.1, and adding zero turns -0 into 0.
  const multiple = (count: number) => (Number.isInteger(step) ? count * step : +(count * step).toPrecision(15)) + 0;
  const start = Math.ceil(nearest / step);
  for (let count = start; multiple(count) <= high; count += stride) yield multiple(count);
  for (let count = start - stride; multiple(count) >= low; count -= stride) yield multiple(count);
  for (let parts = 2; ; parts++) yield low + (high - low) / parts;
}
