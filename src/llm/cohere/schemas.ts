import type { Cohere } from "cohere-ai";
import type { JsonSchema, ResponseFormat } from "../../core/index.js";
import { inexpressible, mapSchema, objectRoot } from "../remote/index.js";

/** What Cohere can hold a model to. */
const ENFORCED = [
  ...["type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "definitions"],
  ...["properties", "required", "additionalProperties", "items"],
];
const FORMATS = ["date-time", "date", "time", "uuid"];
/** Without these a schema would describe another shape, not just a looser one. */
const STRUCTURAL = ["allOf", "prefixItems", "patternProperties"];

interface AskedFormat {
  readonly format?: Cohere.ResponseFormatV2;
  /** What the prompt must say for the format to work. */
  readonly instruction?: string;
}

/** Only with `strictTools` does Cohere compile a tool's schema. Otherwise the model just reads it. */
export function toolParameters(tool: string, schema: JsonSchema | undefined, strict: boolean): JsonSchema {
  const owner = `the tool "${tool}"`;
  const parameters = objectRoot(schema ?? {}, owner);
  if (!strict) return parameters;
  const { schema: fitted, obstacle } = enforceable(parameters);
  if (!obstacle) return fitted;
  throw inexpressible(owner, obstacle.path, `${obstacle.fault}. Change that, or leave out strictTools`);
}

/** Cohere refuses any format beside tools or documents (`grounded`), so then the prompt alone asks for it. */
export function askFormat(format: ResponseFormat | undefined, grounded: boolean): AskedFormat {
  if (!format || format.type === "text") return {};
  const asking = "Give your final answer as JSON, with no other text";
  // Unless the prompt asks for JSON too, a model that is held to it may write blanks until its limit.
  const anyObject = grounded ? undefined : ({ type: "json_object" } as const);
  if (format.type === "json_object") return { format: anyObject, instruction: `${asking}. It must be one object.` };

  const { name, schema, strict } = format.json_schema;
  const instruction = `${asking}. It must fit this JSON Schema: ${JSON.stringify(schema)}`;
  if (grounded) return { instruction };
  const { schema: jsonSchema, obstacle } = enforceable(schema);
  if (!obstacle) return { format: { type: "json_object", jsonSchema } };
  if (!strict) return { format: schema.type === "object" ? anyObject : undefined, instruction };
  throw inexpressible(`the output "${name}"`, obstacle.path, `${obstacle.fault}. Change that, or leave out strict`);
}

/** The schema as Cohere compiles it, or the first thing in the way. Limits that it lacks move to the description. */
function enforceable({ $schema: _dialect, ...root }: JsonSchema) {
  let obstacle = root.type === "object" ? undefined : { path: "#", fault: "the root is not an object" };
  const schema = mapSchema(root, (node, path) => {
    const fault = faultIn(node);
    if (fault) obstacle ??= { path, fault };
    const { oneOf, ...rest } = node;
    const entries = Object.entries(oneOf ? { ...rest, anyOf: oneOf } : rest);
    const told = entries.filter((entry) => !isEnforced(entry));
    const kept = Object.fromEntries(entries.filter(isEnforced));
    if (told.length === 0) return kept;
    return { ...kept, description: `${node.description ?? ""} ${JSON.stringify(Object.fromEntries(told))}`.trim() };
  });
  return { schema, obstacle };
}

function isEnforced([keyword, value]: [string, unknown]): boolean {
  if (keyword === "format") return FORMATS.includes(String(value));
  // Anchors and lookarounds are refused.
  return keyword === "pattern" ? !/[$^]|\(\?<?[=!]/.test(String(value)) : ENFORCED.includes(keyword);
}

function faultIn(node: JsonSchema): string | undefined {
  const keyword = STRUCTURAL.find((each) => each in node);
  if (keyword) return `it uses "${keyword}", which Cohere cannot enforce`;
  if (Array.isArray(node.items)) return "it is a tuple, which Cohere cannot enforce";
  if (node.oneOf && node.anyOf) return 'it has both "oneOf" and "anyOf", which Cohere cannot enforce';
  const requires = Array.isArray(node.required) && node.required.length > 0;
  if ([node.type].flat().includes("object") && !requires) return "Cohere needs every object to require a property";
  return undefined;
}
