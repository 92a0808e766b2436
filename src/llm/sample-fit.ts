import { isObject, type JsonSchema, type JsonValue } from "../core/index.js";

export const listOf = <T = unknown>(value: unknown): T[] => (Array.isArray(value) ? value : []);

/** The numbers that these schemas give for one keyword. */
export const limits = (all: readonly JsonSchema[], keyword: string): number[] =>
  all.map((schema) => schema[keyword]).filter((limit) => typeof limit === "number");

/** The range that `min<what>` and `max<what>` leave. */
export const sizeRange = (all: readonly JsonSchema[], what: "Length" | "Items" | "Properties"): [number, number] => [
  Math.max(0, ...limits(all, `min${what}`)),
  Math.min(...limits(all, `max${what}`)),
];

/** A reference that leads nowhere gives `false`, the schema that nothing fits. */
export function resolveRef(ref: string, root: JsonSchema): unknown {
  const [start, ...keys] = ref.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent).split("/");
  let target: unknown = start === "#" ? root : undefined;
  for (const key of keys) target = Object(target)[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  return target ?? false;
}

/** Unicode mode is the standard's, but it refuses escapes that everyday patterns hold. A broken pattern matches nothing. */
export function matches(text: string, pattern: string): boolean {
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags).test(text);
    } catch {}
  }
  return false;
}

export function itemSchema({ prefixItems, items, additionalItems }: JsonSchema, index: number): unknown {
  return Array.isArray(items) ? (items[index] ?? additionalItems) : (listOf(prefixItems)[index] ?? items);
}

export function propertySchemas(schema: JsonSchema, key: string): unknown[] {
  const patterned = Object.entries(schema.patternProperties ?? {}).filter(([pattern]) => matches(key, pattern));
  const own = patterned.map(([, inner]) => inner);
  if (isObject(schema.properties) && Object.hasOwn(schema.properties, key)) own.push(schema.properties[key]);
  return own.length > 0 ? own : [schema.additionalProperties];
}

/**
 * Whether a made-up value fits, its `format` aside. The validator that tools use loads asynchronously, so it cannot
 * serve here. `refs` are those already followed for this value.
 */
export function fits(value: JsonValue, schema: unknown, root: JsonSchema, refs: readonly unknown[] = []): boolean {
  if (!isObject(schema)) return schema !== false;
  const { $ref, type, allOf, anyOf, oneOf } = schema;
  const also = (other: unknown) => fits(value, other, root, refs);
  const same = (other: unknown) => JSON.stringify(other) === JSON.stringify(value);
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return (
    (!type || [type].flat().some((name) => name === kind || (name === "integer" && Number.isInteger(value)))) &&
    (!("const" in schema) || same(schema.const)) &&
    (!schema.enum || listOf(schema.enum).some(same)) &&
    fitsItsKind(value, schema, root) &&
    (typeof $ref !== "string" ||
      (!refs.includes($ref) && fits(value, resolveRef($ref, root), root, [...refs, $ref]))) &&
    listOf(allOf).every(also) &&
    (!anyOf || listOf(anyOf).some(also)) &&
    (!oneOf || listOf(oneOf).filter(also).length === 1) &&
    (!("not" in schema) || !also(schema.not)) &&
    (!("if" in schema) || also(also(schema.if) ? schema.then : schema.else))
  );
}

function fitsItsKind(value: JsonValue, schema: JsonSchema, root: JsonSchema): boolean {
  const sized = (size: number, what: Parameters<typeof sizeRange>[1]) => {
    const [least, most] = sizeRange([schema], what);
    return size >= least && size <= most;
  };
  if (typeof value === "number") return fitsNumber(value, schema);
  if (typeof value === "string") {
    return sized([...value].length, "Length") && (!schema.pattern || matches(value, String(schema.pattern)));
  }
  if (Array.isArray(value)) {
    return (
      sized(value.length, "Items") &&
      value.every((item, index) => fits(item, itemSchema(schema, index), root)) &&
      (!schema.uniqueItems || new Set(value.map((item) => JSON.stringify(item))).size === value.length) &&
      (!schema.contains || value.some((item) => fits(item, schema.contains, root)))
    );
  }
  if (!isObject(value)) return true;
  const entries = Object.entries(value) as [string, JsonValue][];
  return (
    sized(entries.length, "Properties") &&
    listOf<string>(schema.required).every((key) => Object.hasOwn(value, key)) &&
    entries.every(
      ([key, member]) =>
        fits(key, schema.propertyNames, root) &&
        propertySchemas(schema, key).every((inner) => fits(member, inner, root)),
    )
  );
}

function fitsNumber(value: number, schema: JsonSchema): boolean {
  const holds = (keyword: string, test: (limit: number) => boolean) => limits([schema], keyword).every(test);
  // In draft 4 an exclusive bound is a flag on the ordinary one.
  return (
    holds("minimum", (limit) => (schema.exclusiveMinimum === true ? value > limit : value >= limit)) &&
    holds("maximum", (limit) => (schema.exclusiveMaximum === true ? value < limit : value <= limit)) &&
    holds("exclusiveMinimum", (limit) => value > limit) &&
    holds("exclusiveMaximum", (limit) => value < limit) &&
    holds("multipleOf", (step) => Math.abs(value / step - Math.round(value / step)) < 1e-8)
  );
}
