import { type ChatMessage, type ResponseFormat, textOf } from "../../core/index.js";
import { inexpressible, looseSchema, outputName, strictSchema } from "../remote/index.js";
import type { Dialect } from "./dialect.js";

interface AskedFormat {
  readonly format?: ResponseFormat;
  /** What the prompt must say for the format to work. */
  readonly instruction?: string;
}

export function askFormat(
  format: ResponseFormat | undefined,
  messages: readonly ChatMessage[],
  dialect: Dialect,
): AskedFormat {
  if (format?.type === "json_object") {
    // The request is refused unless a message has the word.
    const said = messages.some(({ content }) => /json/i.test(textOf(content)));
    return { format, instruction: said ? undefined : "Answer with one JSON object." };
  }
  if (format?.type !== "json_schema") return { format };

  const { name, schema, strict: wanted } = format.json_schema;
  if (!dialect.jsonSchema) {
    const instruction = `Answer with one JSON object that fits this JSON Schema: ${JSON.stringify(schema)}`;
    return { format: { type: "json_object" }, instruction };
  }
  const { schema: closed, obstacle } = strictSchema(schema);
  if (wanted && obstacle) {
    const fault = `${obstacle.fault}, which strict mode does not allow. Change that, or leave out strict`;
    throw inexpressible(`the output "${name}"`, obstacle.path, fault);
  }
  const strict = wanted ?? !obstacle;
  const json_schema = {
    ...format.json_schema,
    name: outputName(name),
    schema: strict ? closed : looseSchema(schema),
    strict,
  };
  return { format: { type: "json_schema", json_schema } };
}
