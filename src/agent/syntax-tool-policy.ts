import { isObject, parseJson, type Tool } from "../core/index.js";
import type { Action, PolicyView, ToolPolicy } from "./tool-policy.js";

interface Line {
  readonly tool: Tool;
  readonly argument: string;
}

const PREV = /\$prev\b/g;

/**
 * Runs each line of the form `<tool>: <argument>` in order, and answers with the last output. It does no reasoning:
 * other lines are passed over, a task with no tool line is returned as it is, and the first error is the answer.
 */
export class SyntaxToolPolicy implements ToolPolicy {
  readonly pure = true;
  /** By a step's own list of calls, so that a task is read once however many lines it has. */
  readonly #read = new WeakMap<object, { task: string; tools: readonly Tool[]; lines: Line[] }>();

  decide(task: string, { tools, steps }: PolicyView): Action {
    let read = this.#read.get(steps);
    if (read?.task !== task || read.tools !== tools) {
      read = { task, tools, lines: toolLines(task, tools) };
      this.#read.set(steps, read);
    }
    const last = steps.at(-1)?.result;
    const line = read.lines[steps.length];
    if (!line || last?.isError) return { type: "finish", output: last?.output ?? task };
    return { type: "call", tool: line.tool.name, input: inputFor(line, last?.output ?? "") };
  }
}

function toolLines(task: string, tools: readonly Tool[]): Line[] {
  // An exact name wins over one that differs in case.
  const byName = new Map(tools.map((tool) => [tool.name.toLowerCase(), tool]));
  for (const tool of tools) byName.set(tool.name, tool);
  return task.split(/\r\n?|\n/).flatMap((line) => {
    const colon = line.indexOf(":");
    const name = line.slice(0, Math.max(colon, 0)).trim();
    const tool = byName.get(name) ?? byName.get(name.toLowerCase());
    return tool ? [{ tool, argument: line.slice(colon + 1).trim() }] : [];
  });
}

function inputFor({ tool, argument }: Line, prev: string): unknown {
  const text = argument.replace(PREV, () => prev);
  if (!tool.parameters) return text;
  if (argument === "") return {};

  const json = parseJson(fillJson(argument, prev));
  const { properties } = tool.parameters;
  const [only, ...others] = isObject(properties) ? Object.entries(properties) : [];
  if (!only || others.length > 0) return json ?? text;
  const [name, schema] = only;
  // An object that `$prev` brought is the parameter's value, unless it names the parameter.
  if (isObject(json) && (argument.startsWith("{") || Object.hasOwn(json, name))) return json;
  return { [name]: takesText(schema) ? text : (json ?? text) };
}

/** Puts `prev` into JSON as a value or as part of a string, so that it can never add structure of its own. */
function fillJson(argument: string, prev: string): string {
  const quoted = JSON.stringify(prev);
  let inString = false;
  return argument.replace(/\\.|"|\$prev\b/g, (token) => {
    if (token === '"') inString = !inString;
    if (token !== "$prev") return token;
    if (inString) return quoted.slice(1, -1);
    return parseJson(prev) === undefined ? quoted : prev;
  });
}

function takesText(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  const options = schema.anyOf ?? schema.oneOf;
  return [schema.type].flat().includes("string") || (Array.isArray(options) && options.some(takesText));
}
