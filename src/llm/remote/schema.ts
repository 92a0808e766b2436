import { isObject, type JsonSchema, SpineError } from "../../core/index.js";

const NAMED = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const NESTED = [
  ...["items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames"],
  ...["anyOf", "oneOf", "allOf", "not", "if", "then", "else"],
];

/** A copy of `schema` with `change` applied to it and to every schema in it, innermost first. `path` is a pointer. */
export function mapSchema(
  schema: JsonSchema,
  change: (schema: JsonSchema, path: string) => JsonSchema,
  path = "#",
): JsonSchema {
  const visit = (value: unknown, at: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, `${at}/${index}`));
    return isObject(value) ? mapSchema(value, change, at) : value;
  };
  const entries = Object.entries(schema).map(([keyword, value]) => {
    const at = `${path}/${keyword}`;
    if (NESTED.includes(keyword)) return [keyword, visit(value, at)];
    if (!NAMED.includes(keyword) || !isObject(value)) return [keyword, value];
    const members = Object.entries(value).map(([name, member]) => [name, visit(member, `${at}/${name}`)]);
    return [keyword, Object.fromEntries(members)];
  });
  return change(Object.fromEntries(entries), path);
}

/** `owner` names whose schema it is, such as `the tool "search"`. */
export function inexpressible(owner: string, path: string, fault: string): SpineError {
  return new SpineError("invalid_request", `The schema of ${owner} cannot be sent: at ${path}, ${fault}.`, {
    context: { path },
  });
}

/**
 * A tool's parameters with a plain object at the root, which is all that vendors take there. A union or an
 * intersection becomes one object that allows at least as much: calls are still checked against the original.
 */
export function objectRoot(schema: JsonSchema, owner: string): JsonSchema {
  const flatten = (node: unknown, path: string, depth: number): Shape => {
    if (!isObject(node)) return { properties: new Map(), required: [] };
    if (depth > 20) throw inexpressible(owner, path, "it refers to itself without end. Remove the cycle");
    if (node.type !== undefined && ![node.type].flat().includes("object")) {
      throw inexpressible(owner, path, "the arguments are not an object. Put the value in a property of one");
    }
    const branches = (keyword: string) => {
      const list = node[keyword];
      return Array.isArray(list) ? list.map((each, at) => flatten(each, `${path}/${keyword}/${at}`, depth + 1)) : [];
    };
    const own: Shape = {
      properties: new Map(Object.entries(node.properties ?? {}).map(([name, member]) => [name, [member]])),
      required: Array.isArray(node.required) ? node.required : [],
    };
    const target = typeof node.$ref === "string" ? [flatten(resolve(schema, node.$ref), node.$ref, depth + 1)] : [];
    const choices = [merge(branches("anyOf"), "some"), merge(branches("oneOf"), "some")];
    return merge([own, ...target, ...branches("allOf"), ...choices], "all");
  };

  const { properties, required } = flatten(schema, "#", 0);
  const { $schema: _dialect, $ref, anyOf, oneOf, allOf, not: _not, enum: _enum, ...rest } = schema;
  if (!$ref && !anyOf && !oneOf && !allOf) return { properties: {}, ...rest, type: "object" };
  const members = Array.from(properties, ([name, forms]) => [name, forms.length > 1 ? { anyOf: forms } : forms[0]]);
  return { ...rest, type: "object", properties: Object.fromEntries(members), required };
}

interface Shape {
  /** Every form that each property takes. */
  readonly properties: Map<string, unknown[]>;
  readonly required: readonly unknown[];
}

function merge(shapes: readonly Shape[], holds: "all" | "some"): Shape {
  const properties = new Map<string, unknown[]>();
  for (const [name, forms] of shapes.flatMap((shape) => [...shape.properties])) {
    const distinct = new Map([...(properties.get(name) ?? []), ...forms].map((form) => [JSON.stringify(form), form]));
    properties.set(name, [...distinct.values()]);
  }
  const named = [...new Set(shapes.flatMap((shape) => shape.required))];
  const always = (name: unknown) => shapes.every((shape) => shape.required.includes(name));
  return { properties, required: holds === "all" ? named : named.filter(always) };
}

function resolve(root: JsonSchema, pointer: string): unknown {
  const keys = pointer.split("/").slice(1);
  return keys.reduce<unknown>(
    (node, key) => (isObject(node) ? node[key.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined),
    root,
  );
}
