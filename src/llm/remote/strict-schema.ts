import { isObject, type JsonSchema } from "../../core/index.js";
import { mapSchema, objectRoot } from "./schema.js";

const STRICT_KEYWORDS = [
  ...["type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "definitions"],
  ...["properties", "required", "additionalProperties", "items", "minItems", "maxItems"],
  ...["pattern", "format", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
];
const STRICT_FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const STRICT_DEPTH = 10;

const fitted = /* @__PURE__ */ new WeakMap<JsonSchema, JsonSchema>();

const hasType = (schema: JsonSchema, type: string) => [schema.type].flat().includes(type);

/** An array with no `items` is refused, even outside strict mode. */
const withItems = (schema: JsonSchema) =>
  hasType(schema, "array") && !isObject(schema.items) && !Array.isArray(schema.items)
    ? { ...schema, items: {} }
    : schema;

/** A tool's parameters as OpenAI takes them outside strict mode. */
export function looseParameters(tool: string, schema: JsonSchema = {}): JsonSchema {
  const parameters = fitted.get(schema) ?? mapSchema(objectRoot(schema, `the tool "${tool}"`), withItems);
  fitted.set(schema, parameters);
  return parameters;
}

export function looseSchema({ $schema: _dialect, ...schema }: JsonSchema): JsonSchema {
  return mapSchema(schema, withItems);
}

/**
 * The schema as OpenAI's strict mode takes it, or the first thing in it that strict mode cannot say. Objects are closed: an
 * answer with no further properties also fits the original. Optional ones are not made nullable, for that would not.
 */
export function strictSchema({ $schema: _dialect, ...root }: JsonSchema) {
  let obstacle = root.type === "object" ? undefined : { path: "#", fault: "the root is not an object" };
  const schema = mapSchema(root, (node, path) => {
    const fault = strictFault(node, path);
    if (fault) obstacle ??= { path, fault };
    return hasType(node, "object") ? { ...node, additionalProperties: false } : node;
  });
  return { schema, obstacle };
}

function strictFault(node: JsonSchema, path: string): string | undefined {
  const keywords = Object.keys(node);
  const unknown = keywords.find((keyword) => !STRICT_KEYWORDS.includes(keyword));
  if (unknown) return `it uses "${unknown}"`;
  if (node.$ref !== undefined) {
    const plain = keywords.length === 1 && /^#(?:\/(?:\$defs|definitions)\/[^/]+)?$/.test(String(node.$ref));
    return plain ? undefined : "a $ref has keywords beside it, or points outside $defs";
  }
  if (node.anyOf) return hasType(node, "object") ? 'an object has "anyOf" beside its properties' : undefined;
  if (node.type === undefined) return "it has no type";
  if (node.format !== undefined && !STRICT_FORMATS.includes(String(node.format))) return `it is a "${node.format}"`;
  if (hasType(node, "array") && !isObject(node.items)) return "an array has no one schema for its items";
  if (!hasType(node, "object")) return undefined;
  if (path.split("/properties/").length > STRICT_DEPTH) return `objects nest over ${STRICT_DEPTH} deep`;
  const members = Object.entries(isObject(node.properties) ? node.properties : {});
  const open = node.additionalProperties ?? members.length === 0;
  if (open !== false || !node.properties) return "an object takes properties that it does not list";
  const required = Array.isArray(node.required) ? node.required : [];
  const loose = members.find(([name, member]) => !required.includes(name) || !isObject(member));
  if (loose) return `the property "${loose[0]}" is optional or has no type`;
  return required.length > members.length ? "an object requires a property that it does not list" : undefined;
}
