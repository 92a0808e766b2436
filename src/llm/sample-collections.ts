import type { JsonSchema, JsonValue } from "../core/index.js";
import { itemSchema, listOf, propertySchemas, sizeRange } from "./sample-fit.js";

/** The distinct values that fit all of `schemas`, one level down at `key`. */
export type SamplesAt = (key: string, schemas: unknown[]) => Generator<JsonValue>;

/** Proposes an array with an item or more, then others. A `lean` one has only the items that it must have. */
export function* arrays(all: readonly JsonSchema[], at: SamplesAt, lean: boolean): Generator<JsonValue> {
  const [least, most] = sizeRange(all, "Items");
  const positions = Math.max(0, ...all.map(({ prefixItems, items }) => listOf(prefixItems ?? items).length));
  const contained = all.flatMap(({ contains }) => contains ?? []);
  const wanted = Math.min(most, Math.max(least, lean ? 0 : positions || 1, contained.length));
  const unique = all.some(({ uniqueItems }) => uniqueItems);
  const items: JsonValue[] = [];
  const taken = new Set<string>();
  let source: Generator<JsonValue> | undefined;
  for (let index = 0; index < wanted; index++) {
    const schemas = [...all.map((schema) => itemSchema(schema, index)), contained[index]];
    if (!source || index <= Math.max(positions, contained.length)) source = at(String(index), schemas);
    let item = source.next();
    while (unique && !item.done && taken.has(JSON.stringify(item.value))) item = source.next();
    // Items differ for as long as they can, and then repeat.
    if (item.done && !unique && index > positions) item = at(String(index), schemas).next();
    if (item.done) break;
    items.push(item.value);
    taken.add(JSON.stringify(item.value));
  }
  if (items.length < least) return;
  yield items;
  for (const other of source ?? []) yield [...items.slice(0, -1), other];
  yield items.slice(0, least);
}

/** Proposes an object with every property that can be made, then others. A `lean` one has only those required. */
export function* objects(all: readonly JsonSchema[], at: SamplesAt, lean: boolean): Generator<JsonValue> {
  const [least, most] = sizeRange(all, "Properties");
  const required = new Set(all.flatMap((schema) => listOf<string>(schema.required)));
  const declared = new Set([...all.flatMap(({ properties }) => Object.keys(properties ?? {})), ...required]);
  const members = new Map<string, JsonValue>();
  const sources = new Map<string, Generator<JsonValue>>();
  const add = (key: string) => {
    const schemas = all.flatMap((schema) => propertySchemas(schema, key));
    const source = at(key, schemas);
    const { done, value } = source.next();
    if (!done) {
      members.set(key, value);
      sources.set(key, source);
    }
    return !done;
  };

  for (const key of required) if (!add(key)) return;
  for (const key of declared) if (!members.has(key) && members.size < (lean ? least : most)) add(key);
  const wanted = Math.min(most, Math.max(least, lean || declared.size > 0 ? 0 : 1));
  for (const key of members.size < wanted ? recordKeys(all, at) : []) {
    if (!members.has(key) && (!add(key) || members.size >= wanted)) break;
  }

  const pick = (keys: Iterable<string>) =>
    Object.fromEntries([...keys].filter((key) => members.has(key)).map((key) => [key, members.get(key)]));
  const full = pick([...declared, ...members.keys()]);
  yield full;
  yield pick(required);
  for (const [key, source] of sources) for (const other of source) yield { ...full, [key]: other };
}

/** Keys for a record. An object that says nothing of further properties is not taken for one. */
function recordKeys(all: readonly JsonSchema[], at: SamplesAt): Iterable<string> {
  if (!all.some((schema) => schema.additionalProperties || schema.patternProperties || schema.minProperties)) return [];
  const [pattern] = all.flatMap(({ patternProperties }) => Object.keys(patternProperties ?? {}));
  return at("key", [{ type: "string", pattern }, ...all.map(({ propertyNames }) => propertyNames)]) as Iterable<string>;
}
