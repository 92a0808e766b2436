import { isObject, type JsonSchema, type JsonValue, SpineError } from "../core/index.js";
import { arrays, objects, type SamplesAt } from "./sample-collections.js";
import { fits, listOf, resolveRef } from "./sample-fit.js";
import { numbers } from "./sample-number.js";
import { strings } from "./sample-string.js";

/** Proposals that may miss in a row before one reading of a schema is given up. */
const MAX_MISSES = 200;
/** After this much work nothing optional is added, as schemas that refer to each other grow without bound. */
const LEAN_AFTER = 2_000;
const GIVE_UP_AFTER = 100_000;

const TYPE_HINTS = [
  ["object", /^(?:required|property|.*[pP]roperties$)/],
  ["array", /^contains|[iI]tems$/],
  ["number", /^multipleOf|imum$/],
] as const;

interface Search {
  readonly root: JsonSchema;
  work: number;
  /** The deepest place that had no value. */
  failedAt?: readonly string[];
}

/** One way to read a schema: everything that must hold at once, with each union decided. */
interface Reading {
  readonly all: readonly JsonSchema[];
  readonly refs: readonly string[];
}

/** A value that fits `schema`, the same every time. It takes the schema's own `examples` where they fit. */
export function sampleValue(schema: JsonSchema): JsonValue {
  const search: Search = { root: schema, work: 0 };
  for (const value of samples(search, [schema], [], [])) return value;
  const path = ["$", ...(search.failedAt ?? [])].join(".");
  throw new SpineError(
    "invalid_config",
    `No value could be made up that fits the schema at ${path}. ` +
      'Give that part "examples", or script the answer with ScriptedProvider.',
    { context: { path } },
  );
}

/** Distinct values that fit all of `schemas`. Each is proposed from the main keywords, then checked against all. */
function* samples(search: Search, schemas: unknown[], path: string[], refsAbove: string[]): Generator<JsonValue> {
  const seen = new Set<string>();
  search.failedAt = undefined;
  for (const { all, refs } of readings(search, schemas, { all: [], refs: [] })) {
    // A recursive schema is entered twice: once in full, and once with only what it requires.
    const visits = Math.max(0, ...refs.map((ref) => refsAbove.filter((above) => above === ref).length));
    if (visits > 1) continue;
    const at: SamplesAt = (key, inner) => samples(search, inner, [...path, key], [...refsAbove, ...refs]);
    const lean = visits > 0 || search.work > LEAN_AFTER;
    for (const proposed of proposals(all, path.findLast((key) => /^\D/.test(key)) ?? "sample", at, lean)) {
      let misses = 0;
      for (const value of proposed) {
        search.failedAt = undefined;
        const text = JSON.stringify(value);
        if (!seen.has(text) && schemas.every((schema) => fits(value, schema, search.root))) {
          seen.add(text);
          misses = 0;
          yield value;
        } else if (++misses > MAX_MISSES || ++search.work > GIVE_UP_AFTER) break;
      }
    }
  }
  if (seen.size === 0) search.failedAt ??= path;
}

function* readings(search: Search, [next, ...rest]: unknown[], { all, refs }: Reading): Generator<Reading> {
  if (++search.work > GIVE_UP_AFTER || next === false) return;
  if (!isObject(next)) return yield* rest.length > 0 ? readings(search, rest, { all, refs }) : [{ all, refs }];
  const { $ref, allOf, anyOf, oneOf } = next;
  const ref = typeof $ref === "string" && !refs.includes($ref) ? [$ref] : [];
  const implied = [...ref.map((pointer) => resolveRef(pointer, search.root)), ...listOf(allOf), ...rest];
  for (const any of branches(anyOf)) {
    for (const one of branches(oneOf)) {
      yield* readings(search, [any, one, ...implied], { all: [...all, next], refs: [...refs, ...ref] });
    }
  }
}

/** `null` fits, but gives a test nothing to work with, so it comes last. */
function nullLast<T>(options: readonly T[]): T[] {
  const isNull = (option: T) => Number(String(isObject(option) ? option.type : option) === "null");
  return options.toSorted((a, b) => isNull(a) - isNull(b));
}

const branches = (union: unknown): unknown[] => (Array.isArray(union) ? nullLast(union) : [true]);

function* proposals(all: Reading["all"], name: string, at: SamplesAt, lean: boolean): Generator<Iterable<JsonValue>> {
  yield all.flatMap(({ examples }) => listOf<JsonValue>(examples));
  const listed = all.find((schema) => "const" in schema) ?? all.find((schema) => schema.enum);
  if (listed) return yield ("const" in listed ? [listed.const] : nullLast(listOf(listed.enum))) as JsonValue[];
  for (const type of typesOf(all)) {
    if (type === "object") yield objects(all, at, lean);
    else if (type === "array") yield arrays(all, at, lean);
    else if (type === "string") yield strings(all, name);
    else if (type === "number" || type === "integer") yield numbers(all);
    else yield type === "boolean" ? [true, false] : [null];
  }
}

function typesOf(all: Reading["all"]): unknown[] {
  const [declared] = all.flatMap(({ type }) => (type ? [[type].flat()] : [])).sort((a, b) => a.length - b.length);
  if (declared) return nullLast(declared);
  const keywords = all.flatMap(Object.keys);
  const hinted = TYPE_HINTS.find(([, hint]) => keywords.some((keyword) => hint.test(keyword)));
  return hinted ? [hinted[0]] : ["string", "number", "boolean", "null"];
}
