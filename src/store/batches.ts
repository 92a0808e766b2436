import { Hash, parseJson, SpineError } from "../core/index.js";
import { readText } from "./database.js";
import type { BatchRow } from "./run-tables.js";

const checksumOf = (text: string, position: number) => new Hash().add(`${position}`).add(text).number;

/** JSON text escapes NUL and lone surrogates, so every database can hold the parts. */
export function cutBatch(entries: readonly unknown[], position: number, partLength: number) {
  const text = JSON.stringify(entries);
  const parts: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + partLength;
    // Never between the two halves of one character.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    parts.push(text.slice(start, end));
  }
  return { parts, checksum: checksumOf(text, position) };
}

/** The entries in `rows`, which are in order. Throws if a row has been changed or lost. */
export function joinBatches(
  runId: string,
  rows: readonly Omit<BatchRow, "run_key" | "part">[],
  lastPosition: number | null,
): unknown[] {
  const entries: unknown[] = [];
  let text = "";
  for (const [index, { position, checksum, data }] of rows.entries()) {
    text += typeof data === "string" || data instanceof Uint8Array ? readText(data) : "";
    if (rows[index + 1]?.position === position) continue;
    const intact = position === entries.length && Number(checksum) === checksumOf(text, position);
    const batch = intact ? parseJson(text) : undefined;
    if (!Array.isArray(batch)) throw damaged(runId, entries.length);
    for (const entry of batch) entries.push(entry);
    text = "";
  }
  if (lastPosition !== null && entries.length <= lastPosition) throw damaged(runId, entries.length);
  return entries;
}

function damaged(runId: string, entry: number): SpineError {
  return new SpineError(
    "invalid_state",
    `The journal of "${runId}" is damaged at entry ${entry}, so none of it was replayed. Restore it from a backup, or delete the run.`,
    { context: { runId, entry } },
  );
}
