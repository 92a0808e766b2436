import { expect, test } from "vitest";
import { fitClaudeSchema } from "../../src/llm/anthropic/schema.js";
import { schemaFaults } from "../support/anthropic-rules.js";

const string = { type: "string" };
const open = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
const closed = (properties: object) => ({ ...open(properties), additionalProperties: false });
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });

test.each([
  ["an object", { $schema: "x", ...open({ minimum: string }) }, closed({ minimum: string })],
  [
    "a bound",
    { type: "number", description: "Age", minimum: 0 },
    { type: "number", description: "Age\n\n{minimum: 0}" },
  ],
  ["a known format", { ...string, format: "uuid" }, { ...string, format: "uuid" }],
  ["another format", { ...string, format: "emoji" }, { ...string, description: '{format: "emoji"}' }],
  ["an enum", { ...string, enum: ["a"] }, { ...string, enum: ["a"] }],
  ["a list of types", { type: ["string", "null"] }, { anyOf: [string, { type: "null" }] }],
  [
    "a least length",
    { type: "array", items: string, minItems: 2 },
    { type: "array", items: string, minItems: 1, description: "{minItems: 2}" },
  ],
  [
    "a tuple",
    { type: "array", prefixItems: [string] },
    { type: "array", items: { anyOf: [string] }, description: '{prefixItems: [{"type":"string"}]}' },
  ],
  [
    "a union beside properties",
    { ...open({ a: string }), oneOf: [open({ b: string }), open({ c: string })] },
    { anyOf: [closed({ a: string, b: string }), closed({ a: string, c: string })] },
  ],
  [
    "an intersection",
    { allOf: [ref("A"), open({ b: string })], $defs: { A: open({ a: string }) } },
    closed({ a: string, b: string }),
  ],
  [
    "a definition used twice",
    { ...open({ a: { $ref: "#/definitions/A" }, b: { $ref: "#/definitions/A" } }), definitions: { A: string } },
    { ...closed({ a: ref("A"), b: ref("A") }), $defs: { A: string } },
  ],
  [
    "a reference to a property",
    open({ a: string, b: { $ref: "#/properties/a" } }),
    { ...closed({ a: string, b: ref("part") }), $defs: { part: string } },
  ],
  ["a reference at the root", { ...ref("A"), $defs: { A: open({ a: string }) } }, closed({ a: string })],
])("%s is fitted", (_label, schema, expected) => {
  const before = structuredClone(schema);
  const fitted = fitClaudeSchema(schema, "the output");
  expect(fitted).toEqual(expected);
  expect([...schemaFaults(fitted)]).toEqual([]);
  expect(schema).toEqual(before);
});

test.each([
  [open({ a: {} }), "#/properties/a"],
  [open({ a: { type: "array" } }), "#/properties/a/items"],
  [open({ a: { type: "object", additionalProperties: string } }), "#/properties/a"],
  [open({ a: ref("Gone") }), "#/properties/a"],
  [{ ...open({ a: string }), required: ["b"] }, "#"],
  [
    { ...open({ a: ref("A") }), $defs: { A: open({ b: ref("B") }), B: open({ a: ref("A") }) } },
    "#/$defs/B/properties/a",
  ],
  [{ allOf: [ref("A")], $defs: { A: open({ a: { allOf: [ref("A")] } }) } }, "#/properties/a"],
])("%j is refused at %s", (schema, path) => {
  expect(() => fitClaudeSchema(schema, 'the output "plan"')).toThrow(`the output "plan" cannot be sent: at ${path},`);
});
