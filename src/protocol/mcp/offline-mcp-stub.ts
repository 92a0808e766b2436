import {
  checkConfig,
  checkName,
  isObject,
  type JsonObject,
  type JsonSchema,
  messageOf,
  Scope,
  SpineError,
  toJson,
} from "../../core/index.js";
import { plainSchema } from "../../tools/index.js";
import { fromHandler, textResult, toObject } from "./results.js";
import type { McpCallOptions, McpClient, McpHandler, McpProgress, McpServer, McpTool, McpToolResult } from "./seam.js";

interface Served {
  readonly tool: McpTool & { readonly inputSchema: JsonSchema };
  readonly handler: McpHandler;
}

/** An MCP server and its client in one object. Values pass through JSON and schemas are checked, as on a wire. */
export class OfflineMcpStub implements McpClient, McpServer {
  readonly #served = new Map<string, Served>();
  readonly #connection = new Scope();

  registerTool(tool: McpTool, handler: McpHandler): void {
    const name = checkName(tool?.name, "An MCP tool");
    checkConfig(typeof handler === "function", `The MCP tool "${name}" needs a handler: (args, context) => result.`);
    const { inputSchema = { type: "object" }, outputSchema = inputSchema } = tool;
    checkConfig(
      [inputSchema, outputSchema].every(
        (schema) => schema?.type === "object" && !("~standard" in schema && "def" in schema),
      ),
      `The schemas of the MCP tool "${name}" must be plain JSON Schema with type: "object".`,
    );
    if (this.#served.has(name)) {
      throw new SpineError("duplicate_name", `The MCP tool name "${name}" is taken. Choose another name.`);
    }
    this.#served.set(name, { tool: toJson({ ...tool, inputSchema }, `The MCP tool "${name}"`), handler });
  }

  listTools({ signal }: McpCallOptions = {}): Promise<McpTool[]> {
    return this.#connection.within(signal, () =>
      Array.from(this.#served.values(), ({ tool }) => toJson(tool, tool.name)),
    );
  }

  callToolResult(name: string, args: JsonObject = {}, options: McpCallOptions = {}): Promise<McpToolResult> {
    return this.#connection.within(options.signal, async (call) => {
      const served = this.#served.get(name);
      if (!served) {
        const known = [...this.#served.keys()].sort();
        const choices = known.length > 0 ? `Choose one of ${known.join(", ")}.` : "Add one with registerTool().";
        throw new SpineError("unknown_tool", `The MCP server has no tool named "${name}". ${choices}`, {
          context: { name, known },
        });
      }
      const sent = toJson(args, `The arguments of "${name}"`);
      const progress = (update: McpProgress) => {
        if (!call.reason && !call.closed) options.onProgress?.(toJson(update, "Progress"));
      };
      try {
        await check(served.tool.inputSchema, sent, `Invalid arguments for "${name}"`);
        if (call.reason) throw call.reason;
        const result = fromHandler(name, await served.handler(sent, { signal: call.signal, progress }));
        const { outputSchema } = served.tool;
        if (outputSchema && !result.isError)
          await check(outputSchema, result.structuredContent, `Invalid result of "${name}"`);
        return result;
      } catch (error) {
        return { ...textResult(messageOf(error)), isError: true };
      }
    });
  }

  async callTool(name: string, args: JsonObject = {}, options?: McpCallOptions): Promise<JsonObject> {
    return toObject(name, await this.callToolResult(name, args, options));
  }

  async close(): Promise<void> {
    this.#connection.cancel(new SpineError("closed", "This MCP client is closed. Make a new one."));
  }
}

async function check(schema: JsonSchema, value: unknown, what: string): Promise<void> {
  const { fault } = isObject(value) ? await plainSchema(schema).parse(value) : { fault: "expected an object" };
  if (fault !== undefined) throw new Error(`${what}: ${fault}.`);
}
