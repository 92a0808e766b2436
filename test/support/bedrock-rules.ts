import { createHash, createHmac } from "node:crypto";
import { isObject } from "../../src/core/index.js";
import { CREDENTIALS, type WireBlock, type WireRequest, type WireTurn } from "./bedrock-wire.js";
import type { Received } from "./loopback.js";

const NAME = /^[\w-]{1,64}$/;
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** Whether a request bears a Signature Version 4 of `CREDENTIALS` over what arrived. */
export function isSigned({ method, path, headers, body }: Omit<Received<unknown>, "closedEarly">): boolean {
  const form = /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/;
  const [, id, scope = "", names = "", signature] = form.exec(headers.authorization ?? "") ?? [];
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  const canonical = [method, encoded, "", lines.join(""), names, sha256(JSON.stringify(body))].join("\n");
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n");
  let key: Buffer = Buffer.from(`AWS4${CREDENTIALS.secretAccessKey}`);
  for (const part of [...scope.split("/"), text]) key = createHmac("sha256", key).update(part).digest();
  return id === CREDENTIALS.accessKeyId && scope.includes("/bedrock/") && key.toString("hex") === signature;
}

/** Why Claude on Bedrock would refuse a request. Written from the SDK's types and error reports, not observed live. */
export function* faultsIn(request: WireRequest): Generator<string> {
  const { messages, system = [], toolConfig, outputConfig, additionalModelRequestFields: fields } = request;
  if (messages?.[0]?.role !== "user") return yield "A conversation must start with a user message.";
  const blocks = messages.flatMap((turn) => turn.content);
  yield* blockFaults([...system, ...blocks]);
  yield* historyFaults(messages);
  if (!toolConfig && blocks.some((block) => block.toolUse || block.toolResult)) {
    yield "The toolConfig field must be defined when using toolUse and toolResult content blocks.";
  }
  if ((JSON.stringify(request).match(/"cachePoint":/g)?.length ?? 0) > 4) yield "At most 4 cache points are allowed.";

  const specs = toolConfig?.tools.flatMap((tool) => tool.toolSpec ?? []) ?? [];
  const names = specs.map((spec) => spec.name);
  const choice = toolConfig?.toolChoice;
  if (toolConfig?.tools.length === 0) yield "toolConfig.tools must have length greater than or equal to 1.";
  if (new Set(names).size < names.length) yield "A tool is already defined.";
  if (choice?.tool && !names.includes(choice.tool.name)) yield "The chosen tool is not in toolConfig.";
  if ((choice?.tool || choice?.any) && fields?.thinking?.type === "enabled") {
    yield "Thinking may not be enabled when tool_choice forces tool use.";
  }
  for (const { name, description, inputSchema } of specs) {
    if (!NAME.test(name)) yield `The tool name '${name}' must match [a-zA-Z0-9_-]+.`;
    if (description === "") yield "A tool's description must have length greater than or equal to 1.";
    if (inputSchema.json.type !== "object" || ["anyOf", "oneOf", "allOf"].some((key) => key in inputSchema.json)) {
      yield "The top level of inputSchema must be a plain object.";
    }
  }
  const output = outputConfig?.textFormat?.structure.jsonSchema;
  if (output) yield* schemaFaults(JSON.parse(output.schema));
}

function* blockFaults(blocks: readonly WireBlock[]): Generator<string> {
  for (const { text, image, toolUse, toolResult } of blocks) {
    if (text?.trim() === "") yield "The text field in the ContentBlock object is blank.";
    if (text?.isWellFormed() === false) yield "The request body is not valid JSON.";
    if (image && !(/^(?:png|jpeg|gif|webp)$/.test(image.format) && image.source.bytes)) yield "The image is invalid.";
    if (toolUse && !(NAME.test(toolUse.name) && NAME.test(toolUse.toolUseId))) yield "A toolUse name or id is invalid.";
    if (toolUse && !isObject(toolUse.input)) yield "The format of the value at toolUse.input is invalid.";
    if (toolResult?.content.length === 0) yield "The content field at toolResult is empty.";
    if (toolResult) yield* blockFaults(toolResult.content);
  }
}

function* historyFaults(turns: readonly WireTurn[]): Generator<string> {
  const used = new Set<string>();
  let open: string[] = [];
  for (const [index, { role, content }] of turns.entries()) {
    const at = `messages.${index}`;
    if (role !== (index % 2 ? "assistant" : "user")) yield "A conversation must alternate between user and assistant.";
    if (content.length === 0) yield `The content field in the Message object at ${at} is empty.`;
    if (content.at(-1)?.reasoningContent) yield `${at}: the final block in an assistant message cannot be thinking.`;
    const results = content.flatMap((block) => block.toolResult?.toolUseId ?? []);
    if (results.toSorted().join() !== open.toSorted().join()) yield `Expected toolResult blocks at ${at} for: ${open}`;
    if (content.slice(0, results.length).some((block) => !block.toolResult)) yield `${at}: results must come first.`;
    open = content.flatMap((block) => block.toolUse?.toolUseId ?? []);
    for (const id of open) if (used.size === used.add(id).size) yield `${at}: toolUse ids must be unique.`;
  }
  if (open.length > 0) yield "A toolUse block has no result.";
}

function* schemaFaults(root: unknown): Generator<string> {
  const pending = [root];
  for (const node of pending) {
    if (!isObject(node)) continue;
    pending.push(node.items, ...[node.properties, node.$defs, node.anyOf].flatMap((each) => Object.values(each ?? {})));
    const unknown = ["oneOf", "minimum", "maximum", "maxItems", "minLength", "maxLength"].find((key) => key in node);
    if (unknown) yield `output_config.format.schema: property '${unknown}' is not supported`;
    if (node.type === "object" && node.additionalProperties !== false) {
      yield "output_config.format.schema: 'additionalProperties' must be explicitly set to false";
    }
  }
}
