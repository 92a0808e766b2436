import { type ChatOptions, SpineError } from "../../core/index.js";

interface VendorTools {
  /** How many of the vendor's own tools could answer `required`. */
  readonly count?: number;
  /** Those that a choice may name. */
  readonly names?: readonly string[];
}

/** The tool that `toolChoice` names, if it names one. Throws `invalid_request` for a choice that no tool can meet. */
export function chosenTool(
  { tools = [], toolChoice }: ChatOptions,
  { names = [], count = names.length }: VendorTools = {},
): string | undefined {
  const named = typeof toolChoice === "object" ? toolChoice.function.name : undefined;
  const possible =
    named === undefined
      ? toolChoice !== "required" || tools.length + count > 0
      : names.includes(named) || tools.some((tool) => tool.function.name === named);
  if (possible) return named;
  const wanted = named === undefined ? "a tool call, but no tools are" : `the tool "${named}", which is not`;
  throw new SpineError("invalid_request", `toolChoice asks for ${wanted} offered. Add it to tools, or use "auto".`);
}
