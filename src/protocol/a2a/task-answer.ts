import { isObject, parseJson } from "../../core/index.js";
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

/**
 * `output` shows every part, since a supervisor's model reads nothing else. `value` is the one data part or, with
 * files or more data, the list of all parts.
 */
export function answerOf(task: A2ATask): { output: string; value: unknown } {
  const said = task.status.message?.parts ?? [];
  const text = artifactText(task) || textIn(said.filter(isText));
  const attached = [...(task.artifacts ?? []).flatMap(({ parts }) => parts), ...said].filter((part) => !isText(part));
  const parts = text ? [{ text }, ...attached] : attached;
  const output = parts
    .filter(({ data }) => data === undefined || !isToldIn(text, data, task))
    .map((part) => textIn([part]))
    .join("\n");
  const [only, another] = attached;
  if (!only) return { output, value: output };
  return { output, value: !another && only.data !== undefined ? only.data : parts };
}

/** A spineagent peer sends its `output` and its `value`, which are one answer in two forms. Others may repeat JSON. */
function isToldIn(text: string, data: unknown, { artifacts = [], metadata }: A2ATask): boolean {
  const isOurs = artifacts.length === 1 && artifacts[0]?.artifactId === "answer" && isObject(metadata?.usage);
  return isOurs || JSON.stringify(parseJson(text)) === JSON.stringify(data);
}
