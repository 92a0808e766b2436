import type { Agent, AgentResult, StepOptions } from "./agent.js";
import { EventQueue } from "./event-queue.js";
import type { RunEvent } from "./events.js";
import type { Task } from "./messages.js";
import { isolate } from "./observers.js";
import { anyAgent } from "./performer.js";
import type { RunNode } from "./run-node.js";
import { startStep } from "./start.js";

export interface RunStream<Value = unknown> extends AsyncIterable<RunEvent> {
  /** Settles as `step` does. */
  readonly result: Promise<AgentResult<Value>>;
}

/**
 * Starts a step and gives its events to one reader. Await the loop, `result`, or both: a failure is thrown by each,
 * by the loop after the last event. Leaving the loop early cancels the run.
 */
export function stream<Value, Context>(
  agent: Agent<Value, Context>,
  task: Task,
  options: StepOptions<Context> = {},
): RunStream<Value> {
  const queue = new EventQueue<RunEvent>();
  const leaving = new AbortController();
  const inherited = (options.run as RunNode | undefined)?.handed?.options.onEvent;
  const listener = options.onEvent !== inherited && options.onEvent && isolate(options.onEvent, "The onEvent listener");
  const onEvent = (event: RunEvent) => {
    queue.push(event);
    if (listener) listener(event);
  };
  const extras = { signal: leaving.signal, pace: () => queue.pace() };
  const result = startStep(anyAgent(agent), task, { ...options, onEvent }, extras) as Promise<AgentResult<Value>>;
  const ended = result.then(
    () => queue.end(),
    (error: unknown) => queue.end({ error }),
  );

  const iterator: AsyncIterator<RunEvent> = {
    next: () => queue.next(),
    async return() {
      queue.drop();
      leaving.abort();
      await ended;
      return { done: true, value: undefined };
    },
  };
  return { result, [Symbol.asyncIterator]: () => iterator };
}
