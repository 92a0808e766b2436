import { SpineError } from "./errors.js";
import { JOURNAL_VERSION, type JournalEntry, type RunHeader } from "./journal-entry.js";
import { isObject } from "./json.js";
import type { Spend } from "./meter.js";
import type { Pending } from "./pending.js";

type Entry<Type> = Extract<JournalEntry, { readonly type: Type }>;

/** All that earlier attempts left at one path. */
export interface Recorded {
  start?: Entry<"start">;
  outcome?: Entry<"done" | "error">;
  pending?: Pending;
  guards?: readonly string[];
  /** How often its side effect was entered, and whether the last time left no trace of how it went. */
  entered: number;
  inDoubt: boolean;
  /** Time at work, pauses left out. */
  elapsedMs: number;
  runningSince?: number;
  /** For a step: what it and everything under it spent. */
  spent?: { modelCalls: number; toolCalls: number; spends: Spend[] };
}

/** The fields that each entry must have, with their types. */
const REQUIRED: Record<JournalEntry["type"], Record<string, string>> = {
  run: { runId: "string", nonce: "string", agent: "string" },
  start: { path: "string", t: "number", kind: "string" },
  done: { path: "string", t: "number" },
  error: { path: "string", t: "number", error: "object" },
  pause: { path: "string", t: "number" },
  enter: { path: "string" },
  leave: { path: "string" },
  ask: { path: "string", pending: "object" },
  spend: { path: "string" },
  guards: { path: "string", names: "object" },
  variable: { key: "string" },
};

function isEntry(entry: unknown): entry is JournalEntry {
  if (!isObject(entry) || typeof entry.type !== "string" || !Object.hasOwn(REQUIRED, entry.type)) return false;
  const fields = Object.entries(REQUIRED[entry.type as JournalEntry["type"]]);
  return fields.every(([field, type]) => typeof entry[field] === type && entry[field] !== null);
}

export function checkVersion(version: unknown): void {
  if (typeof version !== "number" || version <= JOURNAL_VERSION) return;
  throw new SpineError(
    "invalid_state",
    `This run was saved in journal format ${version}, and this spineagent reads up to ${JOURNAL_VERSION}. Upgrade spineagent.`,
    { context: { version } },
  );
}

/** The entries of earlier attempts, checked whole and indexed by path, in time linear in their size. */
export class Recording {
  readonly header: RunHeader;
  readonly paths = new Map<string, Recorded>();
  readonly variables = new Map<string, unknown>();
  /** Where the run's clock stood at the last entry. */
  clockMs = 0;

  constructor(entries: readonly unknown[]) {
    const [header] = entries;
    if (isObject(header)) checkVersion(header.version);
    const damaged = entries.findIndex((entry, index) => !isEntry(entry) || (entry.type === "run") !== (index === 0));
    if (damaged >= 0 || !header) {
      const index = Math.max(damaged, 0);
      throw new SpineError("invalid_state", `The journal is damaged at entry ${index}, so none of it was replayed.`, {
        context: { entry: index },
      });
    }
    this.header = header as RunHeader;
    for (const entry of entries as JournalEntry[]) this.add(entry);
    for (const recorded of this.paths.values()) stopClock(recorded, this.clockMs);
  }

  add(entry: JournalEntry): void {
    if (entry.type === "run") return;
    if (entry.type === "variable") {
      this.variables.set(entry.key, entry.value);
      return;
    }
    const recorded = this.#at(entry.path);
    if ("t" in entry) {
      this.clockMs = Math.max(this.clockMs, entry.t);
      stopClock(recorded, entry.t);
    }
    switch (entry.type) {
      case "start":
        recorded.start = entry;
        recorded.runningSince = entry.t;
        if (entry.kind === "step") recorded.spent ??= { modelCalls: 0, toolCalls: 0, spends: [] };
        break;
      case "done":
      case "error":
        recorded.outcome = entry;
        break;
      case "enter":
        recorded.inDoubt = true;
        recorded.entered++;
        if (entry.toolCall) for (const spent of this.#spentAbove(entry.path)) spent.toolCalls++;
        break;
      case "leave":
        recorded.inDoubt = false;
        break;
      case "ask":
        recorded.pending = entry.pending;
        break;
      case "guards":
        recorded.guards = entry.names;
        break;
      case "spend":
        for (const spent of this.#spentAbove(entry.path)) {
          if (entry.modelCall) spent.modelCalls++;
          if (entry.spend) spent.spends.push(entry.spend);
        }
        break;
    }
  }

  #at(path: string): Recorded {
    let recorded = this.paths.get(path);
    if (!recorded) {
      recorded = { entered: 0, inDoubt: false, elapsedMs: 0 };
      this.paths.set(path, recorded);
    }
    return recorded;
  }

  *#spentAbove(path: string): Iterable<NonNullable<Recorded["spent"]>> {
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const spent = this.paths.get(path.slice(0, end))?.spent;
      if (spent) yield spent;
    }
  }
}

function stopClock(recorded: Recorded, t: number): void {
  recorded.elapsedMs += t - (recorded.runningSince ?? t);
  recorded.runningSince = undefined;
}
