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
    return { tool: this.name, output: String(withoutNoise(evaluate(input))) };
  }
}

/** A fraction within rounding error of a short one is shown as that, so 0.1 + 0.2 reads 0.3 and 1 / 3 keeps its digits. */
function withoutNoise(exact: number): number {
  const short = Number(exact.toPrecision(12));
  return !Number.isInteger(exact) && short === Number(exact.toPrecision(15)) ? short : exact;
}
