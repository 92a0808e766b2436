import { SpineError } from "./errors.js";
import { type JsonValue, toJson } from "./json.js";
import { Registry } from "./registry.js";

/** Metadata about one moment of a run: names, lengths, counts, timings and error codes. */
export interface TraceEvent {
  /** `agent`, `model` or `tool`, then `.start` or `.end`; or `model.retry`. */
  readonly type: string;
  readonly runId?: string;
  readonly agent?: string;
  /** Shared by a start and its end. */
  readonly spanId?: number;
  readonly parentSpanId?: number;
  /** Milliseconds since 1970. */
  readonly at?: number;
  readonly durationMs?: number;
  readonly errorCode?: string;
  readonly [field: string]: JsonValue | undefined;
}

/** `emit` is called in order, on the run's own time, so it should be quick. It must not change the event. */
export interface TraceSink {
  emit(event: TraceEvent): void;
}

const CONTENT_KEY = /^(?:answer|value|text|content|prompt|completion|chunk|chunk_text|body)$/i;

function findContentKey(value: unknown): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, member] of Object.entries(value)) {
    const found = CONTENT_KEY.test(key.trim()) ? key : findContentKey(member);
    if (found) return found;
  }
  return undefined;
}

/** Keeps a copy of each event in `events`, and refuses one that has a content key at any depth. */
export class InProcessPrivacyTraceSink implements TraceSink {
  readonly events: TraceEvent[] = [];

  emit(event: TraceEvent): void {
    const copy = toJson(event, "A trace event");
    const key = findContentKey(copy);
    if (key) {
      throw new SpineError(
        "trace_refused",
        `A trace event has the content key "${key}". Traces hold metadata only: record a length or a count instead.`,
        { context: { key } },
      );
    }
    this.events.push(copy);
  }
}

export const traceSinks: Registry<TraceSink> = /* @__PURE__ */ new Registry<TraceSink>("trace sink", {
  memory: () => new InProcessPrivacyTraceSink(),
});
