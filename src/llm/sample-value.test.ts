import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import type { JsonSchema } from "../core/index.js";
import { LlmAgent, MockProvider } from "../index.js";
import { plainSchema } from "../tools/index.js";
import { sampleValue } from "./sample-value.js";

const sampleOf = (schema: z.ZodType) => sampleValue(z.toJSONSchema(schema, { io: "input" }));

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
});
const Expression: z.ZodType = z.lazy(() => z.union([z.object({ left: Expression, right: Expression }), z.number()]));

const ZOD: Record<string, z.ZodType> = {
  literal: z.literal(false),
  enum: z.enum(["low", "high"]),
  unknown: z.unknown(),
  "discriminated union": z.discriminatedUnion("k", [z.object({ k: z.literal(1) }), z.object({ k: z.literal(2) })]),
  "overlapping xor": z.xor([z.number().max(5), z.number().max(9)]),
  intersection: z.intersection(z.number().min(7), z.number().multipleOf(5)),
  "optional never": z.strictObject({ a: z.never().optional(), b: z.boolean() }),
  "enum record": z.record(z.enum(["a", "b"]), z.number()),
  "number record": z.record(z.number(), z.email()),
  tuple: z.tuple([z.string(), z.int().optional()], z.boolean()),
  "many of few": z.array(z.boolean()).length(7),
  "empty array": z.array(z.string()).max(0),
  tree: Tree,
  expression: Expression,
  json: z.json(),
  negative: z.int().negative(),
  "narrow range": z.number().gt(0.1).lt(0.2),
  huge: z.number().gt(1e21),
  cents: z.number().gt(19.99).multipleOf(0.01),
  "two multiples": z.number().multipleOf(4).multipleOf(6),
  "empty string": z.string().max(0),
  "start, middle and end": z.string().endsWith(".md").includes("(x)").startsWith("a/").min(20),
  "long ending": z.string().endsWith("!").length(9),
  "includes at": z.string().includes("x", { position: 3 }),
  uppercase: z.string().uppercase().min(4),
  ticket: z.string().regex(/^[A-Z]{3}-\d+$/),
  "long ticket": z
    .string()
    .regex(/^[A-Z]{3}-\d+$/)
    .length(12),
  password: z.string().regex(/^(?=.*[A-Z])(?=.*\d)(?=.*[!@#]).{8,}$/),
  "one of each": z.string().min(8).regex(/[A-Z]/).regex(/\d/),
  "not latin": z.string().regex(/^[\u4e00-\u9fff]{2}\b|^[а-я]+\s\p{Lu}$/u),
  template: z.templateLiteral([z.number(), z.enum(["px", "em"])]),
  "long email": z.email().min(40),
  "short email": z.email().max(8),
  "long url": z.url().min(50),
  "datetime with milliseconds": z.iso.datetime({ precision: 3 }),
  uuidv7: z.uuidv7(),
  sha256: z.hash("sha256", { enc: "base64" }),
};
for (const format of ["datetime", "date", "time", "duration"] as const) ZOD[format] = z.iso[format]();
for (const format of "email url httpUrl uuid guid ipv4 ipv6 cidrv4 cidrv6 base64 base64url e164 jwt nanoid cuid cuid2 ulid xid ksuid emoji hostname hex mac creditCard iban currencyCode".split(
  " ",
)) {
  ZOD[format] = z[format as "email"]();
}

const WRITTEN: Record<string, JsonSchema> = {
  "no type": { properties: { n: { minimum: 4 } }, required: ["n", "constructor"] },
  "enum within a type": { type: "integer", enum: ["a", 1.5, 2] },
  "draft 7 tuple": { type: "array", items: [{ type: "null" }, { const: 2 }], additionalItems: false, minItems: 2 },
  "draft 4 bound": { $schema: "http://json-schema.org/draft-04/schema#", minimum: 1, exclusiveMinimum: true },
  "unique enum": { type: "array", items: { enum: [1, 2, 3] }, minItems: 3, uniqueItems: true },
  "unique objects": {
    items: { properties: { id: { format: "uuid" } }, required: ["id"] },
    minItems: 5,
    uniqueItems: true,
  },
  contains: { type: "array", items: { type: "integer" }, contains: { minimum: 50 }, minItems: 2 },
  "either property": { properties: { a: {}, b: {} }, oneOf: [{ required: ["a"] }, { required: ["b"] }] },
  "patterned keys": {
    patternProperties: { "^x-": { type: "integer" } },
    additionalProperties: false,
    minProperties: 2,
  },
  not: { type: "integer", not: { enum: [1, 2] } },
  inheritance: {
    definitions: { "a/base": { properties: { id: { type: "integer" } }, required: ["id"] } },
    allOf: [{ $ref: "#/definitions/a~1base" }, { properties: { id: { minimum: 10 } } }],
  },
  "linked list": {
    type: "object",
    properties: { next: { anyOf: [{ $ref: "#" }, { type: "null" }] } },
    required: ["next"],
  },
  ...Object.fromEntries(
    ["email", "uri", "date", "time", "date-time", "duration", "ipv4", "ipv6", "hostname"].map((format) => [
      `bare ${format}`,
      { type: "string", format },
    ]),
  ),
};

describe("a sample fits", () => {
  test.each(Object.entries(ZOD))("zod: %s", (_name, schema) => {
    expect(schema.safeParse(sampleOf(schema)).error).toBeUndefined();
  });

  test.each(Object.entries(WRITTEN))("JSON Schema: %s", async (_name, schema) => {
    expect(await plainSchema(schema).parse(sampleValue(schema))).not.toHaveProperty("fault");
  });

  test("any zod schema built from these parts, and is the same every time", () => {
    const size = fc.nat(6);
    const bound = fc.integer({ min: -1000, max: 1000 });
    const word = fc.string({ maxLength: 4 });
    const { schema } = fc.letrec<{ schema: z.ZodType }>((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...Object.values(ZOD)),
        fc.tuple(size, size).map(([least, more]) =>
          z
            .string()
            .min(least)
            .max(least + more),
        ),
        fc.tuple(word, word, size).map(([start, end, least]) => z.string().startsWith(start).endsWith(end).min(least)),
        fc.tuple(bound, size).map(([low, n]) =>
          z
            .int()
            .gt(low)
            .lte(low + n + 1)
            .multipleOf(n + 1),
        ),
        fc.tuple(bound, size).map(([low, n]) =>
          z
            .number()
            .gt(low / 7)
            .lt((low + n + 1) / 7),
        ),
        fc.tuple(tie("schema"), fc.nat(3)).map(([item, least]) => z.array(item).min(least)),
        fc.tuple(tie("schema"), tie("schema")).map(([a, b]) => z.object({ a, b: b.optional() })),
        fc.tuple(tie("schema"), tie("schema")).map((pair) => z.union(pair)),
        fc.tuple(tie("schema"), tie("schema")).map((pair) => z.tuple(pair)),
        tie("schema").map((value) => z.record(z.string().min(5), value.nullable())),
      ),
    }));
    const fitsAndRepeats = fc.property(schema, (made) => {
      const value = sampleOf(made);
      expect(made.safeParse(value).error).toBeUndefined();
      expect(sampleOf(made)).toEqual(value);
    });
    fc.assert(fitsAndRepeats, { seed: 1, numRuns: 300 });
  });
});

test("a sample has something in every array, record and nullable field", () => {
  const Plan = z.object({
    topics: z.array(z.string()).min(2),
    note: z.union([z.null(), z.string()]).optional(),
    scores: z.record(z.string(), z.array(z.int())),
  });
  expect(sampleOf(Plan)).toEqual({ topics: ["topics", "topics2"], note: "note", scores: { key: [1] } });
});

test("an example gets past a refinement that JSON Schema cannot show", () => {
  const even = z.int().refine((n) => n % 2 === 0);
  expect(sampleOf(even.meta({ examples: ["no fit", 8] }))).toBe(8);
});

test("definitions that all refer to each other give a sample of bounded size", async () => {
  const names = Array.from({ length: 15 }, (_, index) => `d${index}`);
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
  const schema = { properties, $defs: Object.fromEntries(names.map((name) => [name, { type: "object", properties }])) };
  expect(JSON.stringify(sampleValue(schema)).length).toBeLessThan(20_000);
});

test.each<[string, unknown, string]>([
  ["crossed bounds", { type: "integer", minimum: 3, maximum: 2 }, "$.field"],
  ["too few distinct items", { items: { type: "boolean" }, minItems: 3, uniqueItems: true }, "$.field"],
  ["a backreference", { type: "string", pattern: "^(ab)-\\1$" }, "$.field"],
  ["a broken pattern", { type: "string", pattern: "([" }, "$.field"],
  ["a reference to nothing", { $ref: "#/$defs/missing" }, "$.field"],
  ["a reference to itself", { $ref: "#/properties/field" }, "$.field"],
  ["endless recursion", { $ref: "#" }, "$.field.field.field"],
])("%s is an error that names the path", (_name, field, path) => {
  const schema = { type: "object", properties: { spare: false, field }, required: ["field"] };
  const message = expect.stringMatching(/at \$\.field.*ScriptedProvider/);
  expect(() => sampleValue(schema)).toThrow(
    expect.objectContaining({ code: "invalid_config", message, context: { path } }),
  );
});

test("MockProvider answers an agent's output schema, even a recursive one that is not an object", async () => {
  const result = await new LlmAgent("planner", new MockProvider(), { output: z.array(Tree) }).step("plan");
  expect(result).toMatchObject({ value: [{ name: "name", children: [{ name: "name", children: [] }] }] });
});
