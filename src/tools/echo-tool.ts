import { type Tool, type ToolContext, type ToolResult, throwIfAborted } from "../core/index.js";
import { checkSchema } from "./tool-input.js";

export class EchoTool implements Tool<string> {
  readonly name = "echo";
  readonly description = "Returns its input unchanged.";
  readonly idempotent = true;
  readonly access = "read";

  async run(input: string, context?: ToolContext): Promise<ToolResult> {
    throwIfAborted(context?.signal);
    checkSchema(this, input);
    return { tool: this.name, output: input };
  }
}
