import { isObject, type JsonSchema } from "../../core/index.js";
import { inexpressible } from "../remote/index.js";

const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];
/** These constrain nothing, or are rebuilt, so they stay out of descriptions. */
const UNSAID = ["$schema", "$id", "$comment", "$defs", "definitions", "additionalProperties", "discriminator"];
const DEFINITION = /^#\/(?:\$defs|definitions)\/([\w.-]+)$/;

/**
 * A schema as Claude's constrained output takes it. Objects are closed, and a keyword that Claude lacks moves into
 * the description, so an answer must still be checked against the original. Throws `invalid_request`, with the path,
 * for recursion, a value of any type or an object with free keys. `what` names the owner: `the output "plan"`.
 */
export function fitClaudeSchema(schema: JsonSchema, what: string): JsonSchema {
  const definitions = new Map<string, { readonly name: string; readonly schema: JsonSchema }>();

  /** `via` holds the references that led here. */
  const follow = (ref: string, path: string, via: readonly string[]): JsonSchema => {
    if (via.includes(ref)) throw inexpressible(what, path, "it refers to itself. Give the nesting a fixed depth");
    const target = resolve(schema, ref);
    if (!target) throw inexpressible(what, path, `"${ref}" is not a part of it. Put that schema in $defs`);
    return target;
  };

  /** Two closed objects have no value in common, so the parts of an intersection must become one. */
  const flatten = (node: JsonSchema, path: string, via: string[]): JsonSchema => {
    const { $ref, allOf, ...own } = node;
    const parts = Array.isArray(allOf) ? allOf.filter(isObject).map((part) => flatten(part, path, via)) : [];
    if (typeof $ref === "string") parts.push(flatten(follow($ref, path, via), path, [...via, $ref]));
    return [...parts, own].reduce(merge);
  };

  const fit = (given: unknown, path: string, via: string[], depth: number): JsonSchema => {
    if (depth > 64) throw inexpressible(what, path, "it nests without end. Give the nesting a fixed depth");
    const node = isObject(given) ? given : {};
    const inner = (member: unknown, at: string) => fit(member, `${path}${at}`, via, depth + 1);
    const { $ref, ...beside } = node;
    if (typeof $ref === "string" && !beside.properties && !beside.allOf) {
      const target = follow($ref, path, via);
      if (path === "#") return fit(merge(target, beside), $ref, [...via, $ref], depth + 1);
      let definition = definitions.get($ref);
      if (!definition) {
        const fitted = fit(target, $ref, [...via, $ref], depth + 1);
        let name = DEFINITION.exec($ref)?.[1] ?? "part";
        while ([...definitions.values()].some((each) => each.name === name)) name += "_";
        definition = { name, schema: fitted };
        definitions.set($ref, definition);
      }
      return described({ $ref: `#/$defs/${definition.name}` }, beside);
    }
    if ($ref || node.allOf) {
      const whole = flatten(node, path, via);
      const parts = [node, ...(Array.isArray(node.allOf) ? node.allOf.filter(isObject) : [])];
      return fit(whole, path, [...via, ...parts.flatMap((part) => (part.$ref ? String(part.$ref) : []))], depth + 1);
    }

    const union = ["anyOf", "oneOf"].find((keyword) => Array.isArray(node[keyword]));
    if (union) {
      const { [union]: branches, title, description, ...shared } = node;
      const anyOf = (branches as unknown[]).map((each, at) =>
        inner(merge(shared, isObject(each) ? each : {}), `/${union}/${at}`),
      );
      return described({ anyOf }, { title, description });
    }

    const { type = node.properties ? "object" : undefined, ...rest } = node;
    const literals = node.const !== undefined ? [node.const] : Array.isArray(node.enum) ? node.enum : [];
    if (literals.length > 0 && literals.every((each) => each === null || typeof each !== "object")) {
      const keyword = node.const !== undefined ? "const" : "enum";
      const { [keyword]: value, ...others } = rest;
      return described({ ...(typeof type === "string" && { type }), [keyword]: value }, others);
    }
    if (Array.isArray(type)) {
      const { title, description, ...shared } = rest;
      const anyOf = type.map((each) => (each === "null" ? { type: each } : inner({ ...shared, type: each }, "")));
      return described({ anyOf }, { title, description });
    }
    if (type === undefined) throw inexpressible(what, path, "a value may be of any type. Give it one");

    if (type === "object") {
      const { properties, required, ...others } = rest;
      const members = Object.entries(isObject(properties) ? properties : {});
      // Closing it would leave {} as the only answer.
      if (members.length === 0 && (node.additionalProperties ?? !properties) !== false) {
        throw inexpressible(what, path, "an object takes keys that it does not list. List them, or use an array");
      }
      const unlisted = [required ?? []].flat().find((name) => !members.some(([listed]) => listed === name));
      if (unlisted) throw inexpressible(what, path, `"${unlisted}" is required but not in properties. Add it there`);
      const fitted = Object.fromEntries(members.map(([name, member]) => [name, inner(member, `/properties/${name}`)]));
      const closed = { type, properties: fitted, ...(required !== undefined && { required }) };
      return described({ ...closed, additionalProperties: false }, others);
    }
    if (type === "array") {
      const { items, minItems, ...others } = rest;
      const tuple = [node.prefixItems, items].find(Array.isArray);
      const each = tuple ? { anyOf: isObject(items) ? [...tuple, items] : tuple } : items;
      const least = typeof minItems === "number" ? { minItems: Math.min(minItems, 1) } : undefined;
      const unmet = { ...(Number(minItems) > 1 && { minItems }), ...(Array.isArray(items) && { prefixItems: items }) };
      return described({ type, items: inner(each, "/items"), ...least }, { ...others, ...unmet });
    }
    const { format, ...others } = rest;
    const known = type === "string" && FORMATS.includes(String(format));
    return known ? described({ type, format }, others) : described({ type }, rest);
  };

  const root = fit(schema, "#", ["#"], 0);
  if (definitions.size === 0) return root;
  return { ...root, $defs: Object.fromEntries(Array.from(definitions.values(), (each) => [each.name, each.schema])) };
}

function described(kept: JsonSchema, { title, description, ...others }: JsonSchema): JsonSchema {
  const lost = Object.entries(others).filter(([keyword, value]) => value !== undefined && !UNSAID.includes(keyword));
  const note = lost.map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`).join(", ");
  const text = [description, note && `{${note}}`].filter(Boolean).join("\n\n");
  return { ...kept, ...(title !== undefined && !kept.$ref && { title }), ...(text && { description: text }) };
}

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  const merged: Record<string, unknown> = { ...a, ...b };
  if (isObject(a.properties) && isObject(b.properties)) {
    const own = new Map(Object.entries(a.properties));
    const both = Object.entries(b.properties).map(([name, member]) => [
      name,
      own.has(name) ? { allOf: [own.get(name), member] } : member,
    ]);
    merged.properties = { ...a.properties, ...Object.fromEntries(both) };
  }
  if (a.required && b.required) merged.required = [...new Set([a.required, b.required].flat())];
  return merged;
}

function resolve(root: JsonSchema, ref: string): JsonSchema | undefined {
  const [start, ...keys] = ref.split("/");
  let node: unknown = start === "#" ? root : undefined;
  for (const key of keys) node = (node as JsonSchema | undefined)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  return isObject(node) ? node : undefined;
}
