import type { StepOptions } from "./agent.js";
import { checkConfig } from "./checks.js";
import type { RunEvent } from "./events.js";
import type { TraceEvent } from "./trace.js";

/** Who watches a step. A member is absent when nobody does, so an unwatched run builds no events. */
export interface Observers {
  readonly emit?: (event: RunEvent) => void;
  readonly trace?: (event: TraceEvent) => void;
  /** Returns a promise while the reader of a stream is behind. */
  readonly pace?: () => Promise<void> | undefined;
}

export const NO_OBSERVERS: Observers = {};

/** The observers of a step: those of its parent, and those that its own options add. */
export function addObservers(parent: Observers, { onEvent, trace }: StepOptions, pace?: Observers["pace"]): Observers {
  if (!onEvent && !trace) return parent;
  checkConfig(!onEvent || typeof onEvent === "function", "onEvent must be a function that takes one event.");
  checkConfig(
    !trace || typeof trace.emit === "function",
    "trace must be a TraceSink: an object with an emit() method.",
  );
  return {
    emit: both(parent.emit, onEvent && isolate(onEvent, "The onEvent listener")),
    trace: both(parent.trace, trace && isolate((event) => trace.emit(event), "The trace sink")),
    pace: pace ?? parent.pace,
  };
}

function both<E>(first?: (event: E) => void, second?: (event: E) => void): ((event: E) => void) | undefined {
  if (!first || !second) return first ?? second;
  return (event) => {
    first(event);
    second(event);
  };
}

/** Watching a run must not change it. A fault is logged once, without its message, which may hold content. */
export function isolate<E extends { type: string }>(observer: (event: E) => unknown, who: string): (event: E) => void {
  let warned = false;
  const warn = ({ type }: E) => {
    if (!warned)
      console.warn(`spineagent: ${who} threw on a "${type}" event. The run goes on; catch errors inside it.`);
    warned = true;
  };
  return (event) => {
    try {
      const returned = observer(event);
      if (returned instanceof Promise) returned.catch(() => warn(event));
    } catch {
      warn(event);
    }
  };
}
