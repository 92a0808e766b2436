import { checkConfig } from "./checks.js";
import { isObject } from "./json.js";
import type { Usage } from "./usage.js";

/** US dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  /** Input read from the vendor's cache. The default is `input`. */
  readonly cachedInput?: number;
  /** Input written to the vendor's cache. The default is `input`. */
  readonly cacheWrite?: number;
}

/**
 * Limits on a step and everything nested in it. Call counts and depth are never passed. Tokens and cost are known only
 * when a call ends, so they overshoot by the calls in flight: at most one for each branch running in parallel.
 */
export interface Budget {
  readonly maxTokens?: number;
  readonly maxModelCalls?: number;
  readonly maxToolCalls?: number;
  /** Needs `prices`. */
  readonly maxCostUsd?: number;
  /** Cancels the work in flight. Time spent paused does not count. */
  readonly timeoutMs?: number;
  /** How many levels of agents may nest below this one. */
  readonly maxDepth?: number;
  /** By model name. Nested steps inherit the table. */
  readonly prices?: Readonly<Record<string, Price>>;
}

export type Limit = Exclude<keyof Budget, "prices">;

const LIMITS: readonly string[] = ["maxTokens", "maxModelCalls", "maxToolCalls", "maxCostUsd", "timeoutMs", "maxDepth"];

const isAmount = (value: unknown) => typeof value === "number" && value >= 0;

/** A misspelt limit would be no limit at all, so unknown keys are refused. */
export function checkBudget(budget: Budget): void {
  checkConfig(isObject(budget), "budget must be an object, such as { maxModelCalls: 10 }.");
  for (const [key, value] of Object.entries(budget)) {
    if (key === "prices" || value === undefined) continue;
    checkConfig(LIMITS.includes(key), `budget has no limit named "${key}". Choose from ${LIMITS.join(", ")}.`);
    checkConfig(isAmount(value), `budget.${key} must be a number of 0 or more, not ${String(value)}.`);
  }
  for (const [model, price] of Object.entries(budget.prices ?? {})) {
    const { input, output, cachedInput = 0, cacheWrite = 0, ...unknown } = price ?? {};
    checkConfig(
      [input, output, cachedInput, cacheWrite].every(isAmount) && Object.keys(unknown).length === 0,
      `budget.prices["${model}"] must be { input, output, cachedInput?, cacheWrite? }, in dollars per million tokens.`,
    );
  }
}

/** The cost of `usage` at the price of the first of `models` that has one. */
export function costOf(usage: Usage, models: readonly string[], prices: NonNullable<Budget["prices"]>) {
  const model = models.find((name) => Object.hasOwn(prices, name));
  const price = model === undefined ? undefined : prices[model];
  if (!price) return undefined;
  const { input, output, cachedInput = input, cacheWrite = input } = price;
  const { cached_tokens: read = 0, cache_write_tokens: written = 0 } = usage.prompt_tokens_details ?? {};
  const fresh = Math.max(0, usage.prompt_tokens - read - written);
  return (fresh * input + read * cachedInput + written * cacheWrite + usage.completion_tokens * output) / 1e6;
}
