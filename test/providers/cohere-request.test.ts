// The server here is written from the SDK's types, not recorded.
import { describe, expect, test } from "vitest";
import { z } from "zod";
import type { ChatMessage, ChatOptions, JsonSchema, ToolDefinition } from "../../src/index.js";
import { CalcTool, FunctionCallingAgent } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { cohereServer } from "../support/cohere-subject.js";
import { cohereAt } from "../support/cohere-wire.js";

const tool = (name: string, parameters?: JsonSchema): ToolDefinition => ({
  type: "function",
  function: { name, parameters },
});
const output = (schema: JsonSchema, strict?: boolean): ChatOptions => ({
  responseFormat: { type: "json_schema", json_schema: { name: "output", schema, strict } },
});
const holding = (value: JsonSchema) => ({ type: "object", properties: { value }, required: ["value"] });
const call = (id: string, name: string, args = "{}") =>
  ({ id, type: "function", function: { name, arguments: args } }) as const;
const IMAGE = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA", detail: "low" } } as const;

describe.each(MODES)("%s", (mode) => {
  /** The body that a server which refuses what Cohere refuses was sent, and accepted. */
  async function sent(options: ChatOptions, messages = HELLO) {
    const server = await cohereServer();
    await complete(cohereAt(server.url), mode, messages, options);
    return (await server.request(0)).body;
  }

  test("only what was asked for is sent", async () => {
    const body = await sent({ tools: [], toolChoice: "auto", stop: [] });
    expect(body).toEqual({ model: "command-test", messages: HELLO, stream: mode === "stream" });
  });

  test("settings get Cohere's names, and providerOptions win in either spelling", async () => {
    const providerOptions = {
      max_tokens: 9,
      safetyMode: "STRICT",
      thinking: { type: "enabled", tokenBudget: 5, new: 1 },
    };
    expect(await sent({ temperature: 0, maxTokens: 5, stop: "END", providerOptions })).toMatchObject({
      temperature: 0,
      max_tokens: 9,
      stop_sequences: ["END"],
      safety_mode: "STRICT",
      thinking: { type: "enabled", token_budget: 5, new: 1 },
    });
  });

  test("a field that the SDK does not know reaches the server", async () => {
    const error = await failureOf(sent({ providerOptions: { brand_new: true } }));
    expect(error.message).toContain("unknown field: brand_new");
  });

  test("a field that the SDK refuses is invalid_request, and is named", async () => {
    const error = await failureOf(sent({ providerOptions: { seed: "network" } }));
    expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining("seed") });
  });

  test.each([
    ["auto", undefined, ["a", "b"]],
    ["none", "NONE", ["a", "b"]],
    ["required", "REQUIRED", ["a", "b"]],
    [{ type: "function", function: { name: "b" } }, "REQUIRED", ["b"]],
  ] as const)("the choice %j is %s among %j", async (toolChoice, choice, names) => {
    const body = await sent({ tools: [tool("a"), tool("b")], toolChoice });
    expect([body.tool_choice, body.tools?.map((each) => each.function.name)]).toEqual([choice, names]);
  });

  test("a choice of a tool that is not offered names it", async () => {
    const error = await failureOf(sent({ tools: [tool("a")], toolChoice: tool("b") }));
    expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining('"b"') });
  });

  test("names are fitted and mapped back, and a plan returns only to the model that made it", async () => {
    const server = await cohereServer([{ reasoning: "Look.", calls: [{ tool: 0, arguments: {} }] }]);
    const options = { tools: [tool("3d-view"), tool("t_3d_view")] };
    const { message } = (await complete(cohereAt(server.url), mode, HELLO, options)).choices[0] ?? expect.unreachable();
    const { id, function: called } = message.tool_calls?.[0] ?? expect.unreachable();
    expect(called.name).toBe("3d-view");
    const history = [...HELLO, JSON.parse(JSON.stringify(message)), { role: "tool", tool_call_id: id, content: "ok" }];
    await complete(cohereAt(server.url), mode, history, options);
    await complete(cohereAt(server.url, { model: "another" }), mode, history, options);
    expect(server.requests.map(({ body }) => body.messages[1]?.tool_plan)).toEqual([undefined, "Look.", undefined]);
  });

  test("another vendor's history is made to fit", async () => {
    const history: ChatMessage[] = [
      { role: "system", content: "" },
      { role: "user", content: [{ type: "text", text: "" }, IMAGE] },
      { role: "assistant", content: null },
      { role: "user", content: "Cut \ud83d" },
      {
        role: "assistant",
        content: "Looking.",
        reasoning: "Private.",
        provider_data: { anthropic: { signature: "x" } },
        tool_calls: [call("functions.a:0", "web.shot", '{"broken'), call("b1", "b", "")],
      },
      { role: "tool", tool_call_id: "functions.a:0", content: [{ type: "text", text: "Taken" }, IMAGE] },
      { role: "tool", tool_call_id: "b1", content: "", is_error: true },
    ];
    const { messages } = await sent({}, history);
    expect(messages.map(({ role }) => role).join()).toBe("user,assistant,user,assistant,assistant,tool,tool,user");
    expect(messages[0]?.content).toEqual([IMAGE]);
    expect(messages[3]?.content).toBe("Looking.");
    expect(messages[5]?.content).toContain("Taken");
    expect(messages[7]?.content).toContainEqual(IMAGE);
    expect(JSON.stringify(messages)).not.toMatch(/Private|signature/);
  });

  test("limits that Cohere cannot enforce move to the description", async () => {
    const schema = holding({ oneOf: [{ type: "integer", minimum: 1, description: "Age." }, { type: "null" }] });
    const fitted = holding({ anyOf: [{ type: "integer", description: 'Age. {"minimum":1}' }, { type: "null" }] });
    expect((await sent(output(schema))).response_format).toEqual({ type: "json_object", json_schema: fitted });
  });

  test("a schema that Cohere cannot compile goes in the prompt, or with strict is an error", async () => {
    const schema = holding({ type: "object" });
    const body = await sent(output(schema));
    expect(body.response_format).toEqual({ type: "json_object" });
    expect(body.messages[0]?.content).toContain(JSON.stringify(schema));
    expect((await failureOf(sent(output(schema, true)))).message).toMatch(/"output".*#\/properties\/value/);
  });

  test.each([{ tools: [tool("a")] }, { providerOptions: { documents: ["A fact."] } }])(
    "beside %j, an output schema goes in the prompt",
    async (options) => {
      const schema = holding({ type: "string" });
      const body = await sent({ ...options, ...output(schema) });
      expect(body.response_format).toBeUndefined();
      expect(body.messages[0]?.content).toContain(JSON.stringify(schema));
    },
  );

  test("with strictTools a schema is fitted, or the error names the tool and the path", async () => {
    const strictly = (value: JsonSchema) =>
      sent({ tools: [tool("a", holding(value))], providerOptions: { strictTools: true } });
    const { tools } = await strictly({ type: "string", minLength: 1 });
    expect(tools?.[0]?.function.parameters).toEqual(holding({ type: "string", description: '{"minLength":1}' }));
    expect((await failureOf(strictly({ allOf: [] }))).message).toMatch(/the tool "a".*#\/properties\/value.*allOf/);
  });
});

test("an agent with tools and an output schema gets its value", async () => {
  const server = await cohereServer([
    { reasoning: "Work it out.", calls: [{ tool: 0, arguments: { expression: "1+2" } }] },
  ]);
  const options = { output: z.object({ sum: z.literal(3) }) };
  const result = await new FunctionCallingAgent("sums", cohereAt(server.url), [new CalcTool()], options).step("1 + 2?");
  expect(result).toMatchObject({ status: "completed", value: { sum: 3 } });
  expect(server.requests).toHaveLength(2);
});
