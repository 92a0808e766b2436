import { type AgentResult, InProcessPrivacyTraceSink, type Task, type TraceEvent, textOf } from "../core/index.js";
import { ensure, show } from "./assertions.js";

/** Text that no trace could hold by chance. */
export const MARKER = "zq7xw41k";

/** Shorter content, such as the answer "5", turns up in honest traces too. */
const SHORTEST_SOUGHT = 8;

/** The fields that hold a name, which an answer may happen to equal. */
const NAMES = ["type", "agent", "tool", "provider", "model", "status", "errorCode", "finishReason"];

interface Content {
  readonly task: Task;
  readonly result?: Partial<AgentResult>;
  readonly errorMessage?: string;
}

/** Fails if an event has a content key, the marker, or any of the step's content. */
export function ensureNoLeak(events: readonly TraceEvent[], { task, result, errorMessage }: Content): void {
  const said = (result?.messages ?? []).flatMap((message) => [
    textOf(message.content),
    ...((message.role === "assistant" && message.tool_calls) || []).map((call) => call.function.arguments),
  ]);
  const sought = [textOf(task), result?.output, errorMessage, ...said].filter(
    (text): text is string => typeof text === "string" && text.length >= SHORTEST_SOUGHT,
  );
  const sink = new InProcessPrivacyTraceSink();
  for (const event of events) {
    sink.emit(event);
    ensure(!JSON.stringify(event).toLowerCase().includes(MARKER), `The event ${show(event)} holds the task.`);
    for (const [field, value] of Object.entries(event)) {
      const written = JSON.stringify(value) ?? "";
      const holds = (text: string) => written.includes(JSON.stringify(text).slice(1, -1));
      const leaked = !NAMES.includes(field) && sought.find(holds);
      ensure(!leaked, `The field "${field}" of a "${event.type}" event holds ${show(leaked)}. Record its length.`);
    }
  }
}
