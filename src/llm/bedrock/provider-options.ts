import type { ConverseCommandInput, Tool } from "@aws-sdk/client-bedrock-runtime";
import { type ChatOptions, isObject } from "../../core/index.js";

const CONVERSE_FIELDS = [
  ...["system", "inferenceConfig", "toolConfig", "outputConfig", "guardrailConfig", "performanceConfig"],
  ...["promptVariables", "additionalModelResponseFieldPaths", "requestMetadata", "serviceTier", "projectIdentifier"],
];

/**
 * Sorts `providerOptions` by where each goes. The SDK drops what Converse does not define without a word, so any
 * other field, such as Claude's `thinking`, and any tool in a model's own form is handed to the model.
 */
export function splitOptions({ tools, additionalModelRequestFields, ...rest }: ChatOptions["providerOptions"] = {}) {
  const entries = Object.entries(rest);
  const fields: Partial<ConverseCommandInput> = Object.fromEntries(
    entries.filter(([name]) => CONVERSE_FIELDS.includes(name)),
  );
  const listed: unknown[] = [tools ?? [], fields.toolConfig?.tools ?? []].flat();
  const modelTools = listed.filter((tool) => !isConverseTool(tool));
  const modelFields: Record<string, unknown> = {
    ...Object.fromEntries(entries.filter(([name]) => !CONVERSE_FIELDS.includes(name))),
    ...(modelTools.length > 0 && { tools: modelTools }),
    ...(isObject(additionalModelRequestFields) && additionalModelRequestFields),
  };
  return { fields, modelFields, vendorTools: listed.filter(isConverseTool) };
}

function isConverseTool(tool: unknown): tool is Tool {
  return isObject(tool) && ("systemTool" in tool || "toolSpec" in tool || "cachePoint" in tool);
}
