import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "./json.js";

test("toJson equals a trip through JSON text", () => {
  const anything = fc.anything({ withDate: true, withSparseArray: true, withNullPrototype: true });
  fc.assert(
    fc.property(anything, (value) => {
      expect(toJson([value], "x")).toEqual(JSON.parse(JSON.stringify([value])));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a __proto__ key stays a key", () => {
  const copy = toJson(JSON.parse('{"__proto__":{"admin":true}}'), "x");
  expect([copy.admin, Object.keys(copy)]).toEqual([undefined, ["__proto__"]]);
});

const cycle: Record<string, unknown> = {};
cycle.self = cycle;

test.each([
  [{ n: 1n }, "a BigInt"],
  [cycle, "a cycle"],
  [[new Map()], "a Map"],
  [{ later: Promise.resolve() }, "a Promise"],
  [() => 1, "a function"],
])("what JSON would lose is refused (%#)", (value, named) => {
  expect(() => toJson(value, "The value")).toThrow(`The value cannot pass through JSON: it holds ${named}`);
});
