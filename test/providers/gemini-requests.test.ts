// What these servers expect is written from the SDK's types, not recorded.
import { describe, expect, test } from "vitest";
import { CalcTool, type ChatMessage, type ChatOptions, FunctionCallingAgent } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { geminiServer } from "../support/gemini-subject.js";
import { NEWER_MODEL, OLDER_MODEL, providerAt, refusal, reply, replying, served } from "../support/gemini-wire.js";

const tools = [{ type: "function", function: { name: "1 look" } }] as const;
const DECLARED = {
  functionDeclarations: [
    { name: "t_1_look", description: "", parametersJsonSchema: { type: "object", properties: {} } },
  ],
};
const SCHEMA = { type: "object", properties: { sum: { type: "number" } }, required: ["sum"] };
const responseFormat = { type: "json_schema", json_schema: { name: "output", schema: SCHEMA } } as const;
const PNG = "data:image/png;base64,AAAA";
const INLINE = { inlineData: { mimeType: "image/png", data: "AAAA" } };
const image = (url: string) => ({ type: "image_url", image_url: { url } }) as const;
const calling = (...ids: string[]): ChatMessage => ({
  role: "assistant",
  content: null,
  tool_calls: ids.map((id) => ({ id, type: "function", function: { name: "look", arguments: "{" } })),
});

/** The body that the strict server accepted. */
async function sent(messages: readonly ChatMessage[], options: ChatOptions = {}, model = NEWER_MODEL) {
  const server = await geminiServer();
  await providerAt(server.url, { model }).chat(messages, options);
  return (await server.request(0)).body;
}

test("nothing is sent that was not asked for", async () => {
  expect(await sent(HELLO, { tools: [], toolChoice: "auto" })).toEqual({
    contents: [{ role: "user", parts: [{ text: "Hello" }] }],
    generationConfig: {},
  });
});

test.each([
  ["auto", { mode: "AUTO" }],
  ["none", { mode: "NONE" }],
  ["required", { mode: "ANY" }],
  [tools[0], { mode: "ANY", allowedFunctionNames: ["t_1_look"] }],
] as const)("the tool choice %j", async (toolChoice, functionCallingConfig) => {
  expect(await sent(HELLO, { tools, toolChoice })).toMatchObject({
    tools: [DECLARED],
    toolConfig: { functionCallingConfig },
  });
});

test.each<[string, ChatMessage[], ChatOptions, RegExp]>([
  ["a choice of no tool", [...HELLO], { toolChoice: "required" }, /no tools are offered/],
  ["an orphaned result", [{ role: "tool", tool_call_id: "x", content: "" }], {}, /"x" answers no open call/],
  ["an image in a file", [{ role: "user", content: [image("file:///a.png")] }], {}, /base64 data: URL/],
  ["an SDK setting", [...HELLO], { providerOptions: { httpOptions: { timeout: 1 } } }, /not timeout/],
])("%s is refused before it is sent", async (_label, messages, options, text) => {
  const { provider, requests } = await replying();
  expect(await failureOf(provider.chat(messages, options))).toMatchObject({
    code: "invalid_request",
    message: expect.stringMatching(text),
  });
  expect(requests).toEqual([]);
});

test("providerOptions arrive whole, even those that the SDK does not know", async () => {
  const { provider, request } = await replying();
  const safetySettings = [{ category: "HARM_CATEGORY_HARASSMENT", future: 1 }];
  const providerOptions = {
    topK: 3,
    safetySettings,
    futureField: true,
    generationConfig: { futureSetting: 2 },
    automaticContinuation: true,
    httpOptions: { headers: { "x-team": "a" } },
  };
  await provider.chat(HELLO, { temperature: 0, maxTokens: 9, stop: "END", providerOptions });
  const { body, headers } = await request(0);
  expect(body).toEqual({
    contents: expect.anything(),
    safetySettings,
    futureField: true,
    generationConfig: { temperature: 0, maxOutputTokens: 9, stopSequences: ["END"], topK: 3, futureSetting: 2 },
  });
  expect(headers["x-team"]).toBe("a");
});

test("Google's own tools are offered beside the agent's", async () => {
  const own = [{ googleSearch: {} }, { futureTool: {} }];
  const body = await sent(HELLO, { tools, toolChoice: "auto", providerOptions: { tools: own } });
  expect(body.tools).toEqual([DECLARED, ...own]);
  expect(body.toolConfig).toEqual({ includeServerSideToolInvocations: true });
});

test("an untidy history becomes turns that Gemini takes", async () => {
  const body = await sent([
    { role: "system", content: "One." },
    { role: "assistant", content: "Hi \ud83d" },
    calling("a", "b"),
    { role: "tool", tool_call_id: "b", content: "broke", is_error: true },
    { role: "tool", tool_call_id: "a", content: "" },
    { role: "system", content: "Two." },
    { role: "user", content: "" },
    { role: "assistant", content: null },
  ]);
  expect(body.systemInstruction?.parts).toEqual([{ text: "One.\n\nTwo." }]);
  expect(body.contents.map(({ role }) => role)).toEqual(["user", "model", "user", "user", "model", "user"]);
  expect(body.contents[2]?.parts.map((part) => part.functionResponse?.response)).toEqual([
    { output: "" },
    { error: "broke" },
  ]);
});

test("an image goes as bytes, or as an address for Google to fetch", async () => {
  const body = await sent([
    { role: "user", content: [image(PNG), image("https://a.example/b.WEBP?c"), image("gs://a/b")] },
  ]);
  expect(body.contents[0]?.parts).toEqual([
    INLINE,
    { fileData: { fileUri: "https://a.example/b.WEBP?c", mimeType: "image/webp" } },
    { fileData: { fileUri: "gs://a/b", mimeType: "image/jpeg" } },
  ]);
});

describe("an image in a tool result", () => {
  const history = (url: string): ChatMessage[] => [
    ...HELLO,
    calling("a", "b"),
    { role: "tool", tool_call_id: "a", content: [{ type: "text", text: "Here." }, image(url)] },
    { role: "tool", tool_call_id: "b", content: "Nothing." },
  ];

  test("stays there on Gemini 3", async () => {
    const { contents } = await sent(history(PNG));
    expect(contents.at(-1)?.parts[0]?.functionResponse).toMatchObject({
      response: { output: "Here." },
      parts: [INLINE],
    });
  });

  test.each([
    [OLDER_MODEL, PNG, INLINE],
    ["gemini-flash-latest", PNG, INLINE],
    [NEWER_MODEL, "https://a.example/b.png", { fileData: { fileUri: "https://a.example/b.png" } }],
  ])("follows all the results on %s, given %s", async (model, url, part) => {
    expect((await sent(history(url), {}, model)).contents.slice(2)).toMatchObject([
      { parts: [{ functionResponse: { response: { output: expect.stringContaining("Here.") } } }, {}] },
      { role: "user", parts: [{}, part] },
    ]);
  });
});

describe("structured output with tools", () => {
  test.each([
    [NEWER_MODEL, "auto", SCHEMA, [DECLARED]],
    [NEWER_MODEL, "required", undefined, [DECLARED]],
    [OLDER_MODEL, "auto", undefined, [DECLARED]],
    [OLDER_MODEL, "none", SCHEMA, undefined],
  ] as const)("on %s with the choice %s", async (model, toolChoice, schema, offered) => {
    const body = await sent(HELLO, { tools, toolChoice, responseFormat }, model);
    expect([body.generationConfig?.responseJsonSchema, body.tools]).toEqual([schema, offered]);
  });

  test("an agent gets its value from a model that refuses the two together", async () => {
    const server = await geminiServer([
      { calls: [{ tool: 0, arguments: { expression: "1+2" } }] },
      { content: '```json\n{"sum":3}\n```' },
    ]);
    const agent = new FunctionCallingAgent("adder", providerAt(server.url, { model: OLDER_MODEL }), [new CalcTool()], {
      output: SCHEMA,
    });
    expect(await agent.step("1+2?")).toMatchObject({ status: "completed", value: { sum: 3 } });
    expect(server.requests[1]?.body.systemInstruction?.parts[0]?.text).toContain(JSON.stringify(SCHEMA));
  });

  test.each(MODES)("%s learns of it from a refusal, once, and takes the fence off", async (mode) => {
    const { provider, requests } = await served(
      ({ path, body }) =>
        body.generationConfig?.responseMimeType
          ? refusal(400, "Function calling with a response mime type: 'application/json' is unsupported")
          : reply(path, [{ text: "`" }, { text: '``json\n{"sum"' }, { text: ":3}\n```" }]),
      { model: "tunedModels/mine" },
    );
    for (const count of [2, 3]) {
      const { choices } = await complete(provider, mode, HELLO, { tools, responseFormat });
      expect([choices[0]?.message.content, requests.length]).toEqual(['{"sum":3}', count]);
    }
  });
});
