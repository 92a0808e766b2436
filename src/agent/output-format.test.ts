import { expect, test } from "vitest";
import { z } from "zod";
import { LlmAgent, MockProvider, ScriptedProvider } from "../index.js";
import { add, calls, failureOf, scripted, tool } from "../runs.fixture.js";

const output = z.object({ total: z.number() });

test("output gives a typed value beside tools", async () => {
  const result = await scripted([calls(["add", { a: 1, b: 2 }]), '{"total":3}'], [add], { output }).step("go");
  expect(result).toMatchObject({ output: '{"total":3}', value: { total: 3 } });
});

test("the model is told what was wrong, and may mend it", async () => {
  const provider = new ScriptedProvider(["three", '{"total":"3"}', '```json\n{"total":3}\n```']);
  expect((await new LlmAgent("a", provider, { output }).step("go")).value).toEqual({ total: 3 });
  expect(provider.requests.slice(1).map(({ messages }) => messages.at(-1).content)).toEqual([
    expect.stringContaining("not valid JSON"),
    expect.stringMatching(/total: .*expected number/),
  ]);
});

test("repair is bounded", async () => {
  const provider = new ScriptedProvider(() => "no");
  const error = await failureOf(new LlmAgent("a", provider, { output, maxRepairs: 1 }).step("go"));
  expect([error.code, error.result.output, provider.requests.length]).toEqual(["invalid_output", "no", 2]);
});

test("an answer cut by length is not accepted, even when it parses", async () => {
  const agent = scripted([{ content: '{"total":3}', finishReason: "length" }], [], { output });
  expect((await failureOf(agent.step("go"))).code).toBe("output_truncated");
});

test("a transform applies to the value", async () => {
  const dated = z.object({ at: z.iso.date().transform((day) => new Date(day)) });
  const { value } = await scripted(['{"at":"2020-01-02"}'], [], { output: dated }).step("go");
  expect(value.at).toEqual(new Date("2020-01-02"));
});

test.each(['{"value":["a"]}', '["a"]'])("a list is asked for inside an object, and read from %s", async (reply) => {
  const provider = new ScriptedProvider([reply]);
  const result = await new LlmAgent("a", provider, { output: z.array(z.string()) }).step("go");
  expect(result).toMatchObject({ output: '["a"]', value: ["a"] });
  expect(provider.requests[0].options.responseFormat.json_schema.schema).toMatchObject({
    type: "object",
    properties: { value: { type: "array" } },
  });
});

test("a schema that refers to its own root still does inside that object", async () => {
  const provider = new ScriptedProvider(['{"value":[[],[[]]]}']);
  const result = await new LlmAgent("a", provider, { output: { type: "array", items: { $ref: "#" } } }).step("go");
  expect(result.value).toEqual([[], [[]]]);
  expect(provider.requests[0].options.responseFormat.json_schema.schema.properties.value.items).toEqual({
    $ref: "#/properties/value",
  });
});

test("MockProvider's answer fits the schema", async () => {
  const schema = z.array(z.object({ mail: z.email(), score: z.int().min(3) })).min(2);
  expect(
    (await new LlmAgent("a", new MockProvider(), { output: schema, maxRepairs: 0 }).step("go")).value,
  ).toHaveLength(2);
});

test("the result of an endsRun tool is held to the schema too", async () => {
  const ending = (value) =>
    scripted([calls("end")], [tool("end", () => value, { endsRun: true })], { output }).step("go");
  expect((await ending({ total: 3 })).value).toEqual({ total: 3 });
  expect((await failureOf(ending({ total: "3" }))).code).toBe("invalid_output");
});

test("the plain text of an endsRun tool fits a string schema", async () => {
  const agent = scripted([calls("end")], [tool("end", () => "42", { endsRun: true })], { output: z.string() });
  expect((await agent.step("go")).value).toBe("42");
});

test("a transform that throws is repaired like any other fault", async () => {
  const linked = z.object({ url: z.string().transform((text) => new URL(text).host) });
  const agent = scripted(['{"url":"no"}', '{"url":"http://a.test"}'], [], { output: linked });
  expect((await agent.step("go")).value).toEqual({ url: "a.test" });
});
