import {
  isObject,
  isSpineError,
  type JsonSchema,
  messageOf,
  type Outcome,
  parseJson,
  type ResponseFormat,
} from "../core/index.js";
import { type CompiledSchema, compileSchema, type Schema } from "../tools/index.js";

/** An agent's `output` schema: what the model is asked for, and how its answer is read. */
export class OutputFormat {
  readonly responseFormat: ResponseFormat;
  readonly #schema: CompiledSchema;
  /** Vendors take only an object at the root, so any other value is asked for as `{ value }`. */
  readonly #wrapped: boolean;

  constructor(agent: string, schema: Schema) {
    this.#schema = compileSchema(schema, `The output of "${agent}"`);
    const { jsonSchema } = this.#schema;
    this.#wrapped = jsonSchema.type !== "object";
    const asked = this.#wrapped ? wrap(jsonSchema) : jsonSchema;
    this.responseFormat = { type: "json_schema", json_schema: { name: "output", schema: asked } };
  }

  readonly unwrap = (partial: unknown): unknown => (this.#wrapped && isObject(partial) ? partial.value : partial);

  /** The value that plain text stands for: itself where a string is wanted, and otherwise what it parses to. */
  fromText(text: string): unknown {
    return this.#schema.jsonSchema.type === "string" ? text : (parseJson(text) ?? text);
  }

  async read(answer: string): Promise<Outcome | { readonly fault: string }> {
    const text = withoutFence(answer.trim());
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch (error) {
      return { fault: `it is not valid JSON (${messageOf(error)})` };
    }
    if (this.#wrapped && isObject(json) && Object.keys(json).join() === "value") {
      const inner = await this.#check(JSON.stringify(json.value), json.value);
      // A model that ignored the wrapper may have given a value whose own only key is "value".
      const bare = "fault" in inner ? await this.#check(text, parseJson(text)) : inner;
      return "fault" in bare ? inner : bare;
    }
    return this.#check(text, json);
  }

  async #check(output: string, json: unknown): Promise<Outcome | { readonly fault: string }> {
    try {
      const parsed = await this.#schema.parse(json);
      return parsed.fault === undefined ? { output, value: parsed.value } : { fault: parsed.fault };
    } catch (error) {
      if (isSpineError(error)) throw error;
      // A transform that throws has been given something it cannot take, which the model may mend.
      return { fault: messageOf(error) };
    }
  }
}

function withoutFence(text: string): string {
  return text.startsWith("```") && text.endsWith("```")
    ? text
        .slice(0, -3)
        .replace(/^```(?:json)?/i, "")
        .trim()
    : text;
}

/** Definitions stay at the root; references to anything else follow the schema to its new place. */
function wrap(schema: JsonSchema): JsonSchema {
  const moved = (key: string, value: unknown) =>
    key === "$ref" && typeof value === "string" && /^#(?:$|\/(?!\$defs\/|definitions\/))/.test(value)
      ? `#/properties/value${value.slice(1)}`
      : value;
  const { $schema: _dialect, $defs, definitions, ...value } = JSON.parse(JSON.stringify(schema), moved) as JsonSchema;
  return {
    type: "object",
    properties: { value },
    required: ["value"],
    additionalProperties: false,
    ...($defs ? { $defs } : {}),
    ...(definitions ? { definitions } : {}),
  };
}
