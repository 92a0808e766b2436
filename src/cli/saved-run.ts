import { loadRun, type Principal, Recording, SpineError, type StoredRun } from "../core/index.js";
import type { OpenStore } from "./open-store.js";
import { printableJson } from "./printable.js";
import type { Terminal } from "./terminal.js";
import { UsageError } from "./usage-error.js";

export interface SavedRun extends StoredRun {
  readonly recording: Recording;
  /** It has its final outcome, so no agent code is needed to give it. */
  readonly finished: boolean;
}

export interface PrincipalFlags {
  readonly principal?: string;
  readonly scope?: readonly string[];
}

export async function findRun({ store }: OpenStore, runId: string, terminal: Terminal): Promise<SavedRun | undefined> {
  const stored = await loadRun(store, runId, terminal.signal);
  if (!stored) return undefined;
  const recording = new Recording(stored.entries);
  return { ...stored, recording, finished: recording.status === "completed" || recording.status === "abandoned" };
}

export async function getRun(opened: OpenStore, runId: string, terminal: Terminal): Promise<SavedRun> {
  const saved = await findRun(opened, runId, terminal);
  if (saved) return saved;
  const message = `The store has no run ${printableJson(runId)}. See its ids with: spineagent runs list`;
  throw new SpineError("not_found", message, { context: { runId } });
}

/** Who to go on as. Throws unless the flags name the principal that began the run. */
export function principalFor({ recording }: SavedRun, { principal, scope }: PrincipalFlags): Principal | undefined {
  if (scope && principal === undefined) throw new UsageError("--scope needs --principal. Say whose scopes these are.");
  const { principalId } = recording.header;
  if (principal === principalId) return principal === undefined ? undefined : { id: principal, scopes: scope ?? [] };
  throw new SpineError(
    "wrong_principal",
    principalId === undefined
      ? "This run has no principal. Leave --principal out."
      : `This run acts for the principal ${printableJson(principalId)}. Give that as --principal to "runs resume" or ` +
          '"runs abandon", with --scope for the scopes that it holds.',
  );
}
