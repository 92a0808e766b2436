import type { OutputFormat } from "@aws-sdk/client-bedrock-runtime";
import { isSpineError, type ResponseFormat } from "../../core/index.js";
import { fitClaudeSchema } from "../anthropic/schema.js";
import { outputName } from "../remote/index.js";
import type { Abilities } from "./abilities.js";

interface AskedFormat {
  readonly textFormat?: OutputFormat;
  /** What the prompt must say when the model cannot be held to the format. */
  readonly instruction?: string;
  /** Whether the answer is an object that the model may wrap in a fence or in prose. */
  readonly unwrap?: boolean;
}

const BARE = "Write no other text and no code fence.";

export function askFormat(format: ResponseFormat | undefined, abilities: Abilities): AskedFormat {
  if (format?.type === "json_object") return { instruction: `Answer with one JSON object. ${BARE}`, unwrap: true };
  if (format?.type !== "json_schema") return {};
  const { name, schema, strict } = format.json_schema;
  if (abilities.jsonSchema) {
    try {
      const jsonSchema = {
        name: outputName(name),
        schema: JSON.stringify(fitClaudeSchema(schema, `the output "${name}"`)),
      };
      return { textFormat: { type: "json_schema", structure: { jsonSchema } } };
    } catch (error) {
      // The prompt can carry any schema, though it guarantees nothing.
      if (strict || !isSpineError(error)) throw error;
    }
  }
  const instruction = `Give your final answer as JSON that fits this JSON Schema. ${BARE}\n${JSON.stringify(schema)}`;
  return { instruction, unwrap: schema.type === "object" };
}
