import type { StepOptions } from "./agent.js";
import { SpineError } from "./errors.js";
import { isObject } from "./json.js";
import type { ChatMessage, ContentPart, Task } from "./messages.js";

export function isContentPart(part: unknown): part is ContentPart {
  if (!isObject(part)) return false;
  if (part.type === "text") return typeof part.text === "string";
  return part.type === "image_url" && isObject(part.image_url) && typeof part.image_url.url === "string";
}

export const STEP_OPTIONS = [
  "run",
  "signal",
  "context",
  "principal",
  "history",
  "onEvent",
  "trace",
  "hooks",
  "budget",
  "runId",
  "resume",
  "decisions",
] as const satisfies readonly (keyof StepOptions)[];

const ROLES = ["system", "user", "assistant", "tool"];

/** Checks what a step is given, and returns the task. */
export function checkTask(task: Task, history: readonly ChatMessage[] | undefined): Task {
  if (typeof task !== "string" && !(Array.isArray(task) && task.every(isContentPart))) {
    throw new SpineError(
      "invalid_input",
      'A task must be a string, or an array of { type: "text", text } and { type: "image_url", image_url: { url } }. ' +
        "Earlier messages go in options.history.",
    );
  }
  if (history !== undefined && !(Array.isArray(history) && history.every((item) => ROLES.includes(item?.role)))) {
    throw new SpineError(
      "invalid_input",
      `history must be an array of messages, such as result.messages, each with a role of ${ROLES.join(", ")}.`,
    );
  }
  return task;
}
