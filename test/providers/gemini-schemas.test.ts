// The subset is written from the SDK's types, not recorded.
import { expect, test } from "vitest";
import { failureOf, HELLO } from "../support/calls.js";
import { schemaFaults } from "../support/gemini-rules.js";
import { functionsIn, replying, type WireSchema } from "../support/gemini-wire.js";

const holding = (value: unknown, rest: object = {}) => ({ type: "object", properties: { value }, ...rest });
const offering = (parameters: WireSchema) =>
  ({ tools: [{ type: "function", function: { name: "find", parameters } }] }) as const;

async function fitted(schema: WireSchema): Promise<WireSchema> {
  const { provider, request } = await replying();
  await provider.chat(HELLO, offering(schema));
  const sent = functionsIn((await request(0)).body)[0]?.parametersJsonSchema ?? {};
  expect([...schemaFaults(sent)]).toEqual([]);
  return sent;
}

test.each([
  [{ const: "a" }, { type: "string", enum: ["a"] }],
  [{ const: true }, { type: "boolean", description: '{"allowedValues":[true]}' }],
  [
    { type: "string", pattern: "^a", description: "A code." },
    { type: "string", description: 'A code. {"pattern":"^a"}' },
  ],
  [{ type: "string", nullable: true }, { type: ["string", "null"] }],
  [{ oneOf: [{ type: "string" }, true] }, { anyOf: [{ type: "string" }, {}] }],
  [{ type: "array" }, { type: "array", items: {} }],
  [
    { type: "array", items: [{ const: 1 }] },
    { type: "array", prefixItems: [{ type: "number", enum: [1] }], items: {} },
  ],
  [
    { allOf: [holding({ type: "string" }, { required: ["value"] }), { properties: { pattern: { type: "number" } } }] },
    { type: "object", properties: { value: { type: "string" }, pattern: { type: "number" } }, required: ["value"] },
  ],
  [
    { type: "object", patternProperties: { "^a": {} }, additionalProperties: false },
    { type: "object", description: '{"patternProperties":{"^a":{}}}' },
  ],
])("%j is sent as %j", async (given, expected) => {
  expect(await fitted(holding(given, { $schema: "draft" }))).toEqual(holding(expected));
});

test("references point into $defs, with nothing beside them", async () => {
  const properties = {
    a: { $ref: "#/definitions/a~1b", description: "One." },
    b: { $ref: "#/properties/c" },
    c: { type: "number" },
  };
  expect(await fitted({ type: "object", properties, definitions: { "a/b": { type: "string" } } })).toEqual({
    type: "object",
    properties: {
      a: { description: "One.", anyOf: [{ $ref: "#/$defs/a_1b" }] },
      b: { $ref: "#/$defs/c" },
      c: { type: "number" },
    },
    $defs: { a_1b: { type: "string" }, c: { type: "number" } },
  });
});

test("a required property on a cycle is made optional, and still said to be required", async () => {
  const node = holding({ type: "array", items: { $ref: "#/$defs/node" } }, { required: ["value"] });
  expect(await fitted(holding({ $ref: "#/$defs/node" }, { required: ["value"], $defs: { node } }))).toMatchObject({
    required: ["value"],
    $defs: { node: { required: [], description: '{"required":["value"]}' } },
  });
});

test.each([
  ["a reference to elsewhere", holding({ $ref: "other.json" }), "#/properties/value"],
  ["a value that must contain itself", holding({ $ref: "#" }, { required: ["value"] }), "#/properties/value"],
  ["arguments that are no object", { type: "string" }, "#"],
])("%s is an error that names the tool and the path", async (_label, schema, path) => {
  const error = await failureOf((await replying()).provider.chat(HELLO, offering(schema)));
  expect(error).toMatchObject({ code: "invalid_request", context: { path } });
  expect(error.message).toContain(`the tool "find" cannot be sent: at ${path},`);
});
