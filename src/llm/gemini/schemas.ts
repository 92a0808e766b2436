import { isObject, type JsonSchema } from "../../core/index.js";
import { defined, fieldsOf, inexpressible, listOf, objectRoot, stringOf } from "../remote/index.js";
import { References } from "./references.js";

const SUPPORTED = [
  ...["type", "format", "title", "description", "enum", "minimum", "maximum", "anyOf", "$ref"],
  ...["items", "prefixItems", "minItems", "maxItems"],
  ...["properties", "additionalProperties", "required", "propertyOrdering"],
];

const fitted = /* @__PURE__ */ new WeakMap<JsonSchema, JsonSchema>();

export function toolParameters(tool: string, schema: JsonSchema = {}): JsonSchema {
  const owner = `the tool "${tool}"`;
  const parameters = fitted.get(schema) ?? fit(objectRoot(schema, owner), new References(schema, owner), owner);
  fitted.set(schema, parameters);
  return parameters;
}

export function outputSchema(name: string, schema: JsonSchema): JsonSchema {
  const owner = `the output "${name}"`;
  return fit(schema, new References(schema, owner), owner);
}

/**
 * A schema in Gemini's subset that allows at least as much. What the subset cannot say goes in the description, and
 * is still enforced when the result is checked against the original.
 */
function fit(root: JsonSchema, references: References, owner: string): JsonSchema {
  const convert = (given: unknown, path: string, within: string, depth = 0): JsonSchema => {
    if (!isObject(given)) return {};
    if (depth > 100) throw inexpressible(owner, path, "allOf refers to itself. Use a plain $ref there");
    const inner = (node: unknown, at: string) => convert(node, `${path}/${at}`, within, depth + 1);
    const each = (list: unknown, at: string) =>
      Array.isArray(list) ? list.map((node, index) => inner(node, `${at}/${index}`)) : undefined;

    const { $ref, ...node } = modernise(mergeAllOf(given, references, path));
    const members = Object.entries(fieldsOf(node.properties)).filter(([, member]) => member !== false);
    const wanted = members.filter(([name]) => Array.isArray(node.required) && node.required.includes(name));
    // Gemini takes a cycle only through an optional property.
    const cyclic = wanted.filter(([, member]) => references.leadsTo(member, within)).map(([name]) => name);
    const required = [node.required ?? []].flat().filter((name) => wanted.some(([key]) => key === name));
    const sure = required.filter((name) => !cyclic.includes(String(name)));
    const unsaid = Object.entries(node).filter(([key]) => !SUPPORTED.includes(key) && !/^\$|^definitions$/.test(key));
    if (Array.isArray(node.required) && sure.length < node.required.length) unsaid.push(["required", node.required]);
    const note = unsaid.length > 0 ? JSON.stringify(Object.fromEntries(unsaid)) : "";

    const isArray = [node.type].flat().includes("array");
    const further = node.patternProperties ? undefined : node.additionalProperties;
    const own = defined({
      ...Object.fromEntries(Object.entries(node).filter(([key]) => SUPPORTED.includes(key))),
      description: [stringOf(node.description), note].filter(Boolean).join(" ") || undefined,
      properties:
        node.properties && Object.fromEntries(members.map(([name, of]) => [name, inner(of, `properties/${name}`)])),
      required: node.required && sure,
      additionalProperties: isObject(further) ? inner(further, "additionalProperties") : further,
      items: isArray || node.items ? inner(node.items, "items") : undefined,
      prefixItems: each(node.prefixItems, "prefixItems"),
      anyOf: each(node.anyOf, given.anyOf ? "anyOf" : "oneOf"),
    });
    if (typeof $ref !== "string") return own;
    const reference = { $ref: references.rename($ref, path) };
    // Nothing may stand beside a $ref.
    return Object.keys(own).length > 0 ? { ...own, anyOf: [reference] } : reference;
  };

  references.checkFinite();
  const schema = convert(root, "#", "#");
  const $defs: [string, JsonSchema][] = [];
  // The map grows while it is read: a definition may refer to further ones.
  for (const [pointer, name] of references.used) {
    $defs.push([name, convert(references.resolve(pointer, pointer), pointer, pointer)]);
  }
  if ($defs.length === 0) return schema;
  return { ...schema, $defs: Object.fromEntries($defs) };
}

/** Rewrites the keywords that have an equal in the subset. */
function modernise(schema: JsonSchema): JsonSchema {
  const { const: only, nullable, additionalItems, ...rest } = schema;
  const node: Record<string, unknown> = rest;
  if (node.oneOf && !node.anyOf) [node.anyOf, node.oneOf] = [node.oneOf, undefined];
  if (Array.isArray(node.items)) [node.prefixItems, node.items] = [node.items, additionalItems];
  const values: unknown = "const" in schema ? [only] : node.enum;
  if (Array.isArray(values)) {
    const types = [...new Set(values.map(typeOf))];
    node.type ??= types.length > 1 ? types : types[0];
    // An enum holds only strings and numbers.
    const plain = types.every((type) => type === "string" || type === "number");
    [node.enum, node.allowedValues] = plain ? [values, undefined] : [undefined, values];
  }
  if (nullable === true && node.type) node.type = [...new Set([node.type, "null"].flat())];
  return defined(node);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** An intersection as one schema. Where two members say different things, the later one stands. */
function mergeAllOf({ allOf, ...own }: JsonSchema, references: References, path: string): JsonSchema {
  const members = listOf(allOf);
  if (members.length === 0) return own;
  const expand = (member: JsonSchema, seen: readonly string[]): JsonSchema[] => {
    const { $ref, allOf: nested, ...rest } = member;
    const target = typeof $ref === "string" && !seen.includes($ref) ? $ref : undefined;
    const referred = target ? expand(references.resolve(target, path), [...seen, target]) : [];
    return [...referred, ...listOf(nested).flatMap((each) => expand(each, seen)), rest];
  };
  // A lone $ref is only wrapped to give it a description, and may be recursive.
  const lone = members.length === 1 && !members[0]?.allOf && !own.properties;
  const all = [...(lone ? members : members.flatMap((member) => expand(member, []))), own];
  const merged: Record<string, unknown> = Object.fromEntries(all.flatMap(Object.entries));
  if (merged.properties) {
    merged.properties = Object.fromEntries(all.flatMap(({ properties }) => Object.entries(fieldsOf(properties))));
  }
  if (merged.required) merged.required = [...new Set(all.flatMap(({ required }) => required ?? []))];
  return merged;
}
