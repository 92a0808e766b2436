import type { RunStatus } from "../core/index.js";
import { EXIT, type ExitCode } from "./exit-codes.js";
import { formatAgo, formatStatus, formatTable, lostRunner } from "./format.js";
import type { OpenStore } from "./open-store.js";
import { printJson } from "./print-result.js";
import { printableLine, printableName } from "./printable.js";
import type { Terminal } from "./terminal.js";

export interface ListFlags {
  readonly status?: readonly RunStatus[];
  readonly olderThan?: number;
  readonly limit: number;
  readonly json?: boolean;
}

export async function listRuns({ store }: OpenStore, terminal: Terminal, flags: ListFlags): Promise<ExitCode> {
  const { status, olderThan: olderThanMs, limit } = flags;
  const page = await terminal.untilStopped(store.list({ status, olderThanMs, limit: limit + 1 }));
  const runs = page.slice(0, limit);
  const more = page.length > limit;
  if (flags.json) {
    printJson(terminal, { ok: true, runs: runs.map((run) => ({ ...run, lostRunner: lostRunner(run) })), more });
    return EXIT.done;
  }
  const rows = runs.map((run) => [
    printableLine(run.runId),
    printableName(run.agent),
    formatStatus(run),
    formatAgo(run.createdAt),
    formatAgo(run.updatedAt),
  ]);
  if (rows.length > 0) terminal.out(formatTable([["RUN", "AGENT", "STATUS", "STARTED", "UPDATED"], ...rows]));
  else terminal.err((status ?? olderThanMs) === undefined ? "The store has no runs.\n" : "No run matches.\n");
  if (more) terminal.err("There are older runs. Raise --limit to see them.\n");
  return EXIT.done;
}
