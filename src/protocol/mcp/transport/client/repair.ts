import { isObject, type JsonObject, type JsonValue } from "../../../../core/index.js";
import type { Sdk } from "./sdk.js";

const BLOCK_TYPES: readonly unknown[] = ["text", "image", "audio", "resource", "resource_link"];

/** The SDK refuses a whole result for one item that it cannot read, so such items are dealt with before it looks. */
export function repair(method: string, result: JsonObject, sdk: Sdk, warn: (message: string) => void): JsonObject {
  if (method === "tools/list" && Array.isArray(result.tools)) {
    const tools = result.tools.map(mendTool).filter((tool) => {
      const fault = faultOf(tool, sdk);
      const name = isObject(tool) && typeof tool.name === "string" ? ` ${JSON.stringify(tool.name.slice(0, 80))}` : "";
      if (fault) warn(`its tool${name} is left out, as ${fault}.`);
      return !fault;
    });
    return { ...result, tools };
  }
  if (method !== "tools/call" || !Array.isArray(result.content)) return result;
  const content = result.content.map((block) => {
    const type = isObject(block) ? block.type : undefined;
    return BLOCK_TYPES.includes(type) ? block : { type: "text", text: `[content of the unknown type ${String(type)}]` };
  });
  const { structuredContent: value, ...rest } = result;
  if (value === undefined || value === null) return { ...rest, content };
  return { ...rest, content, structuredContent: isObject(value) ? value : { result: value } };
}

function mendTool(tool: JsonValue): JsonValue {
  if (!isObject(tool)) return tool;
  const { outputSchema, ...rest } = Object.fromEntries(Object.entries(tool).filter(([, value]) => value !== null));
  const { inputSchema = {} } = rest;
  return {
    ...rest,
    // Arguments are always an object, so a schema that does not say so still means it.
    inputSchema: isObject(inputSchema) ? { type: "object", ...inputSchema } : inputSchema,
    ...(isObject(outputSchema) && outputSchema.type === "object" && { outputSchema }),
  } as JsonObject;
}

function faultOf(tool: JsonValue, sdk: Sdk): string | undefined {
  if (!isObject(tool) || !sdk.isTool(tool) || !String(tool.name).trim()) return "its definition is not valid MCP";
  const needsTasks = isObject(tool.execution) && tool.execution.taskSupport === "required";
  return needsTasks ? "it runs only as an MCP task, which this client does not support" : undefined;
}
