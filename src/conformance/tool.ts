import { isContentPart, isObject, type Tool } from "../core/index.js";
import { plainSchema } from "../tools/index.js";
import { ensure, ensureIs, ensureJson, ensureSame, ensureText } from "./assertions.js";
import type { Invariant } from "./invariant.js";
import { onEachCall } from "./tool-calls.js";

/**
 * A sample is an input. With none, the tool is really called, on `"1"` or on a value made from its schema, unless it
 * declares `needsApproval` or `access: "write"`.
 */
export const TOOL_INVARIANTS: readonly Invariant<Tool, unknown>[] = [
  {
    name: "describes-itself",
    reason: "A tool has a name, a description and, if any, parameters that describe an object: a model is sent them.",
    async check({ name, description, parameters }) {
      ensureText(name, "The tool's name");
      ensureIs(typeof description === "string", "The tool's description", description, "a string");
      if (parameters === undefined) return;
      ensureIs(isObject(parameters), "parameters", parameters, "a JSON Schema");
      ensure(!("~standard" in parameters && "def" in parameters), "parameters is a zod schema. Use functionTool().");
      ensureJson(parameters, "parameters");
      ensureSame(parameters.type ?? "object", "object", "parameters.type");
      await plainSchema(parameters).parse({});
    },
  },
  {
    name: "yields-output",
    reason: "A result has text as its output, and only text or images as its content: they go to the model.",
    check: onEachCall(({ result }) => {
      ensureIs(typeof result?.output === "string", "result.output", result?.output, "a string");
      const { content = [] } = result;
      ensureIs(Array.isArray(content) && content.every(isContentPart), "result.content", content, "content parts");
    }),
  },
  {
    name: "names-itself",
    reason: "A result names the tool that gave it, so that it can be traced to its source.",
    check: onEachCall(({ result }, tool) => ensureSame(result?.tool, tool.name, "result.tool")),
  },
  {
    name: "returns-json",
    reason: "A result is JSON, so that a resumed run sees what the first one saw.",
    check: onEachCall(({ result }) => ensureJson(result, "The result")),
  },
  {
    name: "keeps-input",
    reason: "A call leaves its input as it was: hooks, approvals and retries hold the same one.",
    check: onEachCall(({ input, inputAfter }) => ensureSame(inputAfter, input, "After the call, the input")),
  },
];
