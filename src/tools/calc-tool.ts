import { type Tool, type ToolContext, type ToolResult, throwIfAborted } from "../core/index.js";
import { evaluate } from "./arithmetic.js";
import { checkSchema } from "./tool-input.js";

/** Arithmetic on floating-point numbers. It rejects with `tool_failed` when an expression has no finite value. */
export class CalcTool implements Tool<string> {
  readonly name = "calc";
  readonly description = "Evaluates arithmetic with + - * / % **, signs and parentheses, such as 2 * (3 + 4).";
  readonly idempotent = true;
  readonly access = "read";

  async run(input: string, context?: ToolContext): Promise<ToolResult> {
    throwIfAborted(context?.signal);
    checkSchema(this, input);
    const exact = evaluate(input);
    // Fifteen digits are all that a double is sure to hold, so 0.1 + 0.2 reads 0.3.
    const value = (Number.isSafeInteger(exact) ? exact : Number(exact.toPrecision(15))) + 0;
    return { tool: this.name, output: String(Number.isFinite(value) ? value : exact) };
  }
}
