import {
  checkConfig,
  checkName,
  type JsonObject,
  type JsonSchema,
  type Tool,
  type ToolContext,
  type ToolResult,
} from "../../core/index.js";
import { checkSchema } from "../../tools/index.js";
import { toToolResult } from "./results.js";
import type { McpClient } from "./seam.js";

export interface McpClientToolOptions {
  readonly description?: string;
  /** The tool takes one string, and sends it as this argument. Without `parameters` the default is `input`. */
  readonly argKey?: string;
  /** The tool takes an object, and sends it as the arguments: give the `inputSchema` that the server lists. */
  readonly parameters?: JsonSchema;
  /** The server's name for the tool, when the model is to know it by another. */
  readonly remoteName?: string;
}

/** One tool of an MCP server, as an ordinary `Tool`. */
export class McpClientTool implements Tool<string | JsonObject> {
  readonly name: string;
  readonly description: string;
  readonly parameters?: JsonSchema;
  readonly #client: McpClient;
  readonly #argKey: string;
  readonly #remoteName: string;

  constructor(name: string, client: McpClient, options: McpClientToolOptions = {}) {
    const { description, argKey, parameters, remoteName = name } = options;
    this.name = checkName(name, "An MCP tool");
    checkConfig(typeof client?.callToolResult === "function", `The MCP tool "${name}" needs an McpClient.`);
    checkConfig(!(argKey && parameters), `The MCP tool "${name}" takes argKey or parameters, not both.`);
    this.description = description ?? `Calls the MCP tool "${name}".`;
    this.parameters = parameters;
    this.#client = client;
    this.#argKey = argKey ?? "input";
    this.#remoteName = remoteName;
  }

  async run(input: string | JsonObject, context?: ToolContext): Promise<ToolResult> {
    if (!this.parameters) checkSchema(this, input);
    const args = this.parameters ? (input as JsonObject) : { [this.#argKey]: input };
    const caller = context?.run && { tool: this.name, context };
    const options = { signal: context?.signal, onProgress: context?.progress, caller };
    return toToolResult(this.name, await this.#client.callToolResult(this.#remoteName, args, options));
  }
}
