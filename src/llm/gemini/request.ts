import type { ChatMessage, ChatOptions } from "../../core/index.js";
import { callsIn, chosenTool, type NameMap, toolNames } from "../remote/index.js";
import { toContents } from "./contents.js";
import { toExtraBody } from "./provider-options.js";
import type { ReplyContext } from "./reply-reader.js";
import { outputSchema, toolParameters } from "./schemas.js";
import type { Target } from "./target.js";

/** What the SDK is given, and what reading the reply takes. With `jsonMode` off, JSON is asked for in the prompt. */
export function toRequest(messages: readonly ChatMessage[], options: ChatOptions, target: Target, jsonMode: boolean) {
  const names = toolNames(messages, options, /^[a-z_][\w.:-]*$/i, 128);
  const { vendorTools, headers, body } = toExtraBody(options.providerOptions);

  const { responseFormat: format, toolChoice: choice } = options;
  // A forced call leaves no answer to format, and Gemini refuses the two together.
  const json = format && format.type !== "text" && choice !== "required" && typeof choice !== "object";
  const idle = json && choice === "none" && !target.jsonWithTools;
  const functions = idle ? [] : declarations(options, names);
  const hasTools = functions.length + vendorTools.length > 0;
  const native = json && jsonMode && (target.jsonWithTools || !hasTools);
  const schema = format?.type === "json_schema" ? format.json_schema : undefined;

  const system = messages.flatMap(({ role, content }) => (role === "system" && content.trim() ? [content] : []));
  if (json && !native) {
    const shape = schema ? ` that fits this JSON Schema: ${JSON.stringify(schema.schema)}` : ".";
    system.push(`Give your final answer, with no other text and no code fence, as one JSON object${shape}`);
  }

  const tools = functions.length > 0 ? [{ functionDeclarations: functions }] : undefined;
  const mixed = tools !== undefined && vendorTools.length > 0 && target.serverInvocations;
  const calling = callingConfig(options, names);
  const config = {
    systemInstruction: system.length > 0 ? { parts: [{ text: system.join("\n\n").toWellFormed() }] } : undefined,
    tools,
    toolConfig: mixed
      ? // AUTO is refused beside this flag, and the mode that it implies also leaves the choice to the model.
        { includeServerSideToolInvocations: true, functionCallingConfig: choice === "auto" ? undefined : calling }
      : tools && calling && { functionCallingConfig: calling },
    responseMimeType: native ? "application/json" : undefined,
    responseJsonSchema: native && schema ? outputSchema(schema.name, schema.schema) : undefined,
    temperature: options.temperature,
    maxOutputTokens: options.maxTokens,
    stopSequences: options.stop?.length ? [options.stop].flat() : undefined,
  };
  const extraBody = vendorTools.length > 0 ? { ...body, tools: [...(tools ?? []), ...vendorTools] } : body;
  const context: ReplyContext = {
    target,
    names,
    takenIds: callsIn(messages).map(({ id }) => id),
    unfence: Boolean(json && !native),
  };
  return { contents: toContents(messages, target, names), config, extras: { headers, extraBody }, context };
}

function declarations({ tools = [] }: ChatOptions, names: NameMap): object[] {
  return tools.map(({ function: { name, description = "", parameters } }) => ({
    name: names.toWire(name),
    description,
    parametersJsonSchema: toolParameters(name, parameters),
  }));
}

function callingConfig(options: ChatOptions, names: NameMap): object | undefined {
  const { toolChoice: choice } = options;
  if (choice === undefined) return undefined;
  if (choice === "auto" || choice === "none") return { mode: choice.toUpperCase() };
  const named = chosenTool(options);
  return { mode: "ANY", ...(named !== undefined && { allowedFunctionNames: [names.toWire(named)] }) };
}
