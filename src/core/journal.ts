import { SpineError } from "./errors.js";
import { JOURNAL_VERSION, type JournalEntry, type RunHeader, type RunState } from "./journal-entry.js";
import { isObject, toJson } from "./json.js";
import { checkDecision, type Decision } from "./pending.js";
import { checkVersion, type Recorded, Recording } from "./recording.js";
import type { RunVariables } from "./run.js";

/** What a run has done so far: the recording of its earlier attempts, and the entries that this one adds. */
export class Journal implements RunVariables {
  readonly header: RunHeader;
  readonly #entries: JournalEntry[];
  readonly #recording: Recording | undefined;
  readonly #clockZero: number;
  #variables: Map<string, unknown> | undefined;

  private constructor(header: RunHeader, entries: JournalEntry[], recording?: Recording) {
    this.header = header;
    this.#entries = entries;
    this.#recording = recording;
    this.#variables = recording?.variables;
    this.#clockZero = performance.now() - (recording?.clockMs ?? 0);
  }

  static begin(header: RunHeader): Journal {
    return new Journal(header, [header]);
  }

  static fromState(state: RunState): Journal {
    if (isObject(state)) checkVersion(state.version);
    if (!isObject(state) || state.version !== JOURNAL_VERSION || !Array.isArray(state.entries)) {
      throw new SpineError(
        "invalid_state",
        "resume must be the `state` of a paused result, parsed if it was JSON text.",
      );
    }
    const recording = new Recording(state.entries);
    return new Journal(recording.header, [...state.entries], recording);
  }

  /** The run's own clock. */
  now(): number {
    return Math.round(performance.now() - this.#clockZero);
  }

  /** What earlier attempts left at `path`. */
  recorded(path: string): Recorded | undefined {
    return this.#recording?.paths.get(path);
  }

  /** Values in the entry must be copies that nobody else holds. */
  append(entry: JournalEntry): void {
    this.#entries.push(entry);
  }

  /** Records all the decisions or, if one does not fit, none. An item that is already decided stays as it is. */
  decide(decisions: Readonly<Record<string, Decision>>): void {
    const asked = [...(this.#recording?.paths ?? [])].filter(([, { pending }]) => pending);
    const byId = new Map(asked.map(([path, recorded]) => [recorded.pending?.id, { path, ...recorded }]));
    const entries = Object.entries(decisions).flatMap(([id, decision]): JournalEntry[] => {
      const item = byId.get(id);
      if (!item?.pending) {
        const open = asked.flatMap(([, { pending, outcome }]) => (pending && !outcome ? [pending.id] : []));
        throw new SpineError(
          "invalid_decision",
          `This run has no pending item "${id}". It waits for: ${open.join(", ") || "nothing"}.`,
          { context: { id, pending: open } },
        );
      }
      checkDecision(item.pending, decision);
      if (item.outcome) return [];
      return [{ type: "done", path: item.path, t: this.now(), value: toJson(decision, "A decision") }];
    });
    for (const entry of entries) {
      this.append(entry);
      this.#recording?.add(entry);
    }
  }

  get<T>(key: string): T | undefined {
    return toJson(this.#variables?.get(key), key) as T | undefined;
  }

  set(key: string, value: unknown): void {
    const copy = toJson(value, `The variable "${key}"`);
    this.#variables ??= new Map();
    this.#variables.set(key, copy);
    this.append({ type: "variable", key, value: copy });
  }

  toState(): RunState {
    const entries: JournalEntry[] = JSON.parse(JSON.stringify(this.#entries));
    return { version: JOURNAL_VERSION, runId: this.header.runId, entries };
  }
}
