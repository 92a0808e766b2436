import { textIn } from "./parts.js";
import type { A2APart, A2ATask } from "./seam.js";

const isText = ({ text }: A2APart) => text !== undefined;

/** The text of a task's artifacts, a line for each. The parts of one are chunks, so nothing goes between them. */
export function artifactText({ artifacts = [] }: Partial<A2ATask>): string {
  return artifacts
    .map(({ parts }) => parts.map(({ text = "" }) => text).join(""))
    .filter(Boolean)
    .join("\n");
}

/** `value` is the one data part, or every part when there is more than it or the text could hold. */
export function answerOf(task: A2ATask): { output: string; value: unknown } {
  const said = task.status.message?.parts ?? [];
  const text = artifactText(task) || textIn(said.filter(isText));
  const attached = [...(task.artifacts ?? []).flatMap(({ parts }) => parts), ...said].filter((part) => !isText(part));
  const parts = text ? [{ text }, ...attached] : attached;
  const output = textIn(parts);
  const [only, another] = attached;
  if (!only) return { output, value: output };
  return { output, value: !another && only.data !== undefined ? only.data : parts };
}
