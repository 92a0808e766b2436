import {
  type ContentPart,
  isObject,
  type JsonObject,
  SpineError,
  type ToolResult,
  toJson,
  toText,
} from "../../core/index.js";
import type { McpContent, McpToolResult } from "./seam.js";

const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];
const RESULT_FIELDS = ["content", "structuredContent", "isError", "_meta"];

function isMcpResult(value: Record<string, unknown>): boolean {
  const { content } = value;
  const blocks = Array.isArray(content) && content.every((block) => BLOCK_TYPES.includes(block?.type));
  return blocks && Object.keys(value).every((field) => RESULT_FIELDS.includes(field));
}

export const textResult = (text: string): McpToolResult => ({ content: [{ type: "text", text }] });

/** The MCP result for whatever a handler returned. */
export function fromHandler(tool: string, returned: unknown): McpToolResult {
  const value = toJson(returned, `The result of the MCP tool "${tool}"`);
  if (value === undefined) return { content: [] };
  if (typeof value === "string") return textResult(value);
  if (isObject(value) && isMcpResult(value)) return value as unknown as McpToolResult;
  const structuredContent = (isObject(value) ? value : { result: value }) as JsonObject;
  return { ...textResult(JSON.stringify(structuredContent)), structuredContent };
}

/** The `data:` URL of a block that is a picture. */
function imageIn(block: McpContent): string | undefined {
  if (block.type === "image") return `data:${block.mimeType};base64,${block.data}`;
  if (block.type !== "resource") return undefined;
  const { mimeType = "", blob } = block.resource;
  return blob && /^image\/(?:png|jpeg|gif|webp)$/.test(mimeType) ? `data:${mimeType};base64,${blob}` : undefined;
}

/** What a model cannot be sent is named, so that it knows something was there. */
function describe(block: McpContent): string[] {
  switch (block.type) {
    case "text":
      return [block.text];
    case "image":
      return [];
    case "audio":
      return [`[audio, ${block.mimeType}]`];
    case "resource_link":
      return [`[resource ${block.name}: ${block.uri}]`];
    case "resource":
      if (imageIn(block)) return [`[image resource: ${block.resource.uri}]`];
      return [block.resource.text ?? `[binary resource: ${block.resource.uri}]`];
  }
}

const textIn = ({ content }: McpToolResult) => content.flatMap(describe).join("\n");

/** `McpClient.callTool`, from the result of `callToolResult`. */
export function toObject(tool: string, result: McpToolResult): JsonObject {
  if (!result.isError) return result.structuredContent ?? { result: textIn(result) };
  throw new SpineError("tool_failed", `The MCP tool "${tool}" failed: ${textIn(result) || "it gave no reason."}`, {
    context: { tool },
  });
}

/** Servers repeat their structured result as text, so the model gets one copy: a lone `result`, or else the text. */
export function toToolResult(tool: string, result: McpToolResult): ToolResult {
  const { structuredContent: value, isError } = result;
  const lone = value && !isError && Object.keys(value).join() === "result";
  const content = result.content.flatMap((block): ContentPart[] => {
    const url = imageIn(block);
    return url ? [{ type: "image_url", image_url: { url } }] : [];
  });
  // Beside a picture, the structured result is usually its base64 again.
  const repeatsImage = result.content.some(
    (block) => block.type === "image" && JSON.stringify(value)?.includes(block.data),
  );
  const output =
    lone && !repeatsImage ? toText(value.result, tool) : textIn(result) || (repeatsImage ? "" : toText(value, tool));
  return { tool, output, ...(value && { value }), ...(content.length > 0 && { content }), ...(isError && { isError }) };
}
