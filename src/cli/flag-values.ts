import { InvalidArgumentError } from "commander";
import { RUN_STATUSES, type RunStatus } from "../core/index.js";

const MAX_ID_LENGTH = 1000;
const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** In milliseconds. The unit is required and in lower case, so that nobody prunes minutes for months. */
export function parseAge(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?)([a-z])$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  if (!unitMs) throw new InvalidArgumentError("Give a number and a unit, such as 90s, 15m, 12h, 7d or 2w.");
  return Math.round(Number(amount) * unitMs);
}

export function parseCount(text: string): number {
  if (/^\d{1,15}$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a whole number of 1 or more.");
}

export function parseRunId(text: string): string {
  if (text !== "" && text.length <= MAX_ID_LENGTH) return text;
  throw new InvalidArgumentError(`Give an id of 1 to ${MAX_ID_LENGTH} characters.`);
}

export function parseStatuses(text: string, earlier: readonly RunStatus[] = []): RunStatus[] {
  const given = text.split(",").map((word) => {
    const status = RUN_STATUSES.find((known) => known === word.trim());
    if (!status) throw new InvalidArgumentError(`Choose from ${RUN_STATUSES.join(", ")}.`);
    return status;
  });
  return [...earlier, ...given];
}

/** For a flag that takes one value each time, and may be repeated. */
export const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];
