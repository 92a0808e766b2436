import { toJson } from "../core/index.js";

/** Gives the value so far for the JSON text so far, or `undefined` when there is nothing new to show. */
export type PartialReader = (text: string) => unknown;

export async function partialReader(): Promise<PartialReader> {
  const { parse, Allow } = await import("partial-json");
  let readTo = 0;
  let last = "";
  return (text) => {
    // Each reading starts from the top. Waiting for the text to grow by a share of itself keeps the total linear.
    if (text.length - readTo <= readTo / 128) return undefined;
    readTo = text.length;
    try {
      const json = text.replace(/^\s*```(?:json)?/i, "");
      const value: unknown = toJson(parse(json, Allow.STR | Allow.ARR | Allow.OBJ), "Partial output");
      const shown = JSON.stringify(value);
      if (shown === last) return undefined;
      last = shown;
      return value;
    } catch {
      return undefined;
    }
  };
}
