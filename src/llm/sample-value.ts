import type { JsonSchema, JsonValue } from "../core/index.js";

export function sampleValue(_schema: JsonSchema): JsonValue {
  throw new Error("unwritten");
}
