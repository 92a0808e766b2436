import {
  type ContentPart,
  type ErrorCode,
  isContentPart,
  isObject,
  SpineError,
  type ToolResult,
  toText,
} from "../core/index.js";

const IS_RESULT = /* @__PURE__ */ Symbol.for("spineagent.toolResult");

export type ToolResultFields = Partial<Omit<ToolResult, "tool">>;

/** What a `functionTool` returns to set the fields of its result itself: to add images, or to report an error. */
export function toolResult(fields: ToolResultFields): ToolResultFields {
  const marked = { ...fields, [IS_RESULT]: true };
  return marked;
}

/** The result for whatever a function returned: text as it is, and any other value as JSON. */
export function resultOf(tool: string, returned: unknown): ToolResult {
  if (typeof returned === "string") return { tool, output: returned };
  if (returned === undefined) return { tool, output: "" };
  const what = `The result of the tool "${tool}"`;
  if (!isObject(returned) || !(IS_RESULT in returned)) return { tool, output: toText(returned, what), value: returned };
  const { [IS_RESULT]: _mark, ...fields } = returned as ToolResultFields & { [IS_RESULT]: true };
  return { ...fields, tool, output: fields.output ?? toText(fields.value, what) };
}

export function errorResult(tool: string, errorCode: ErrorCode, message: string): ToolResult {
  return { tool, output: `Error: ${message}`, isError: true, errorCode };
}

/** Holds the result of a third party's tool or hook to the contract. An error is never left without words. */
export function checkResult(tool: string, result: ToolResult | undefined): ToolResult {
  const parts: readonly ContentPart[] | undefined = result?.content;
  if (typeof result?.output !== "string" || (parts && !(Array.isArray(parts) && parts.every(isContentPart)))) {
    throw new SpineError(
      "invalid_result",
      `"${tool}" gave no valid result. It must resolve to { tool, output } with a string output; functionTool does so.`,
    );
  }
  if (result.isError && !result.output)
    return { ...result, tool, output: "Error: the tool failed and gave no reason." };
  return result.tool === tool ? result : { ...result, tool };
}
