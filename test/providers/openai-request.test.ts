import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  type ChatMessage,
  type ChatOptions,
  FunctionCallingAgent,
  functionTool,
  type JsonSchema,
  LlmAgent,
  type ToolDefinition,
} from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { openaiServer } from "../support/openai-server.js";
import { providerAt, wireCall } from "../support/openai-wire.js";

const tool = (name: string, parameters?: JsonSchema): ToolDefinition => ({
  type: "function",
  function: { name, parameters },
});
const image = (url: string) => ({ type: "image_url", image_url: { url } }) as const;
const output = (schema: JsonSchema, strict?: boolean): ChatOptions => ({
  responseFormat: { type: "json_schema", json_schema: { name: "my output", schema, strict } },
});

/** The body that the strict server accepted, at the first try. */
async function sent(messages: readonly ChatMessage[], options: ChatOptions = {}, model = "test-model") {
  const server = await openaiServer();
  await providerAt(server.url, { model }).chat(messages, options);
  expect(server.requests).toHaveLength(1);
  return (await server.request(0)).body;
}

describe("settings", () => {
  test("nothing is sent that was not asked for", async () => {
    const body = await sent(HELLO, { tools: [], toolChoice: "auto", stop: [] });
    expect(body).toEqual({ model: "test-model", messages: HELLO });
  });

  test("settings and providerOptions reach the wire", async () => {
    const body = await sent(HELLO, { temperature: 0, maxTokens: 9, stop: ["x"], providerOptions: { seed: 4 } });
    expect(body).toMatchObject({ temperature: 0, max_tokens: 9, stop: ["x"], seed: 4 });
  });

  test("a reasoning model gets max_completion_tokens", async () => {
    expect(await sent(HELLO, { maxTokens: 9 }, "o3-mini")).toMatchObject({ max_completion_tokens: 9 });
  });

  test("providerOptions may set the output limit, but not streaming", async () => {
    const providerOptions = { max_completion_tokens: 5, stream: true, stream_options: {} };
    const body = await sent(HELLO, { maxTokens: 9, providerOptions });
    expect(body).toEqual({ model: "test-model", messages: HELLO, max_completion_tokens: 5 });
  });

  test.each(["auto", "none", "required"] as const)("toolChoice %s is passed on", async (toolChoice) => {
    expect((await sent(HELLO, { tools: [tool("a")], toolChoice })).tool_choice).toBe(toolChoice);
  });

  test.each(["required", tool("absent")] as const)("a choice that no tool can meet is not sent", async (toolChoice) => {
    const server = await openaiServer();
    expect((await failureOf(providerAt(server.url).chat(HELLO, { toolChoice }))).code).toBe("invalid_request");
    expect(server.requests).toEqual([]);
  });
});

describe("history", () => {
  test("private fields and another vendor's data stay behind, and the caller's messages are untouched", async () => {
    const history: ChatMessage[] = [
      ...HELLO,
      {
        role: "assistant",
        content: null,
        tool_calls: [wireCall("a", "f")],
        reasoning: "hm",
        sources: [{ url: "u" }],
        provider_data: { anthropic: [{ signature: "s" }] },
      },
      { role: "tool", tool_call_id: "a", content: "Error: no", is_error: true },
    ];
    const before = structuredClone(history);
    expect((await sent(history)).messages.slice(1)).toEqual([
      { role: "assistant", content: null, tool_calls: [wireCall("a", "f")] },
      { role: "tool", tool_call_id: "a", content: "Error: no" },
    ]);
    expect(history).toEqual(before);
  });

  test("the images of a group of results follow it in one user message", async () => {
    const { messages } = await sent([
      { role: "user", content: [image("data:0")] },
      { role: "assistant", content: null, tool_calls: ["a", "b", "c"].map((id) => wireCall(id, "f")) },
      { role: "tool", tool_call_id: "a", content: [{ type: "text", text: "first" }, image("data:1")] },
      { role: "tool", tool_call_id: "b", content: [image("data:2")] },
      { role: "tool", tool_call_id: "c", content: "third" },
    ]);
    expect(messages.map((message) => message.role)).toEqual(["user", "assistant", "tool", "tool", "tool", "user"]);
    expect(messages[0]?.content).toEqual([image("data:0")]);
    expect(messages[2]?.content).toMatch(/^first\n.*Attachment 1/);
    expect(messages[5]?.content).toMatchObject([{ type: "text" }, image("data:1"), { type: "text" }, image("data:2")]);
  });

  test("an empty answer, a refusal and half an emoji are made acceptable", async () => {
    const { messages } = await sent([
      { role: "user", content: "😀".slice(0, 1) },
      { role: "assistant", content: null, tool_calls: [] },
      ...HELLO,
      { role: "assistant", content: null, refusal: "No." },
      ...HELLO,
    ]);
    expect(messages.map((message) => message.content)).toEqual(["\ufffd", "(no reply)", "Hello", "No.", "Hello"]);
  });

  test.each([
    ['{"a": 1', { invalid_arguments: '{"a": 1' }],
    ["[1]", { invalid_arguments: "[1]" }],
    ["null", {}],
    ["", {}],
  ])("the past arguments %j are sent as an object", async (text, expected) => {
    const { messages } = await sent([
      ...HELLO,
      { role: "assistant", content: null, tool_calls: [wireCall("a", "f", text)] },
      { role: "tool", tool_call_id: "a", content: "Error" },
    ]);
    expect(messages[1]?.tool_calls?.[0]?.function.arguments).toBe(JSON.stringify(expected));
  });

  test.each([
    ["test-model", "x".repeat(41)],
    ["mistral-small", "call_abc"],
  ])("for %s, the id %s is replaced in the call and its result", async (model, id) => {
    const history: ChatMessage[] = [
      ...HELLO,
      { role: "assistant", content: null, tool_calls: [wireCall(id, "retired tool")] },
      { role: "tool", tool_call_id: id, content: "1" },
    ];
    const { messages } = await sent(history, {}, model);
    expect(messages[2]?.tool_call_id).toMatch(/^[a-z\d]{9}$/);
    expect(messages[1]?.tool_calls).toEqual([wireCall(messages[2]?.tool_call_id ?? "", "retired_tool")]);
  });
});

describe("tools", () => {
  test.each(MODES)("%s: a fitted name is forced, and mapped back", async (mode) => {
    const server = await openaiServer();
    const options = { tools: [tool("files_read"), tool("files.read")], toolChoice: tool("files.read") };
    const { choices } = await complete(providerAt(server.url), mode, HELLO, options);
    expect(choices[0]).toMatchObject({ finish_reason: "tool_calls", raw_finish_reason: "stop" });
    expect(choices[0]?.message.tool_calls?.[0]?.function.name).toBe("files.read");
  });

  test("a union at the root becomes one object, and a bare array gets items", async () => {
    const shape = (kind: string, more: object) => ({
      type: "object",
      properties: { kind: { const: kind }, ...more },
      required: ["kind", ...Object.keys(more)],
    });
    const schema = {
      oneOf: [shape("a", { list: { type: "array" } }), { $ref: "#/$defs/b" }],
      $defs: { b: shape("b", {}) },
    };
    const body = await sent(HELLO, { tools: [tool("f", schema), tool("g")] });
    expect(body.tools?.map((each) => each.function.parameters)).toEqual([
      {
        type: "object",
        properties: { kind: { anyOf: [{ const: "a" }, { const: "b" }] }, list: { type: "array", items: {} } },
        required: ["kind"],
        $defs: schema.$defs,
      },
      { type: "object", properties: {} },
    ]);
  });

  test("a schema that cannot be expressed names the tool and the path", async () => {
    const tools = [tool("pick", { anyOf: [{ type: "object" }, { type: "string" }] })];
    const error = await failureOf(providerAt((await openaiServer()).url).chat(HELLO, { tools }));
    expect(error).toMatchObject({ code: "invalid_request", message: expect.stringMatching(/"pick".*#\/anyOf\/1/) });
  });

  test.each(MODES)("%s: an agent runs parallel calls and recovers from broken arguments", async (mode) => {
    const server = await openaiServer(({ messages }) =>
      messages.length === 1
        ? { tool_calls: [wireCall("a", "math_double", '{"n":21}'), wireCall("b", "math_double", '{"n":')] }
        : { content: `Réponse: ${messages[2]?.content} 🎉` },
    );
    const parameters = z.object({ n: z.number() });
    const double = functionTool({ name: "math.double", description: "Doubles.", parameters, run: ({ n }) => n * 2 });
    const agent = new FunctionCallingAgent("a", providerAt(server.url), [double]);
    const result = await agent.step("go", mode === "stream" ? { onEvent() {} } : {});
    expect(result).toMatchObject({ output: "Réponse: 42 🎉", usage: { total_tokens: 30 } });
    expect(server.requests.map(({ body }) => body.stream === true)).toEqual([mode === "stream", mode === "stream"]);
  });
});

describe("structured output", () => {
  test.each([
    ["required fields", true, z.object({ a: z.string(), b: z.array(z.object({ c: z.int().nullable() })) })],
    ["fields named like keywords", true, z.object({ default: z.enum(["x"]), not: z.boolean() })],
    ["a list at the root", true, z.array(z.string())],
    ["an optional field", false, z.object({ a: z.object({ b: z.string().optional() }) })],
    ["a default", false, z.object({ a: z.string().default("x") })],
    ["a record", false, z.object({ a: z.record(z.string(), z.number()) })],
    ["any value", false, z.object({ a: z.unknown() })],
    ["a tuple", false, z.object({ a: z.tuple([z.string()]) })],
  ])("with %s, strict is %s", async (_label, strict, schema) => {
    const server = await openaiServer();
    await new LlmAgent("a", providerAt(server.url), { output: schema as z.ZodType }).step("go");
    expect(server.requests.map(({ body }) => body.response_format?.json_schema?.strict)).toEqual([strict]);
  });

  test("strict: false leaves the schema open", async () => {
    const schema = { type: "object", properties: { a: { type: "string" } }, required: ["a"] };
    const body = await sent(HELLO, output(schema, false));
    expect(body.response_format?.json_schema).toEqual({ name: "my_output", schema, strict: false });
  });

  test("strict: true with a schema that does not allow it says where", async () => {
    const schema = { type: "object", properties: { a: { oneOf: [] } }, required: ["a"] };
    const error = await failureOf(providerAt((await openaiServer()).url).chat(HELLO, output(schema, true)));
    expect(error.message).toMatch(/#\/properties\/a, it uses "oneOf"/);
  });

  test("json_object adds the word that the server insists on to the one system message", async () => {
    const history: ChatMessage[] = [{ role: "system", content: "Be brief." }, ...HELLO];
    const { messages } = await sent(history, { responseFormat: { type: "json_object" } });
    expect(messages).toEqual([{ role: "system", content: "Be brief.\n\nAnswer with one JSON object." }, ...HELLO]);
  });
});

test("the strict server does refuse", async () => {
  const orphan: ChatMessage[] = [{ role: "tool", tool_call_id: "a", content: "1" }];
  const error = await failureOf(providerAt((await openaiServer()).url).chat(orphan));
  expect(error).toMatchObject({ code: "invalid_request", retryable: false, context: { status: 400 } });
});
