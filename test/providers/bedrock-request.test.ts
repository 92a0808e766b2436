// The replies here are written from the SDK's types and from error reports, not recorded.
import { expect, test } from "vitest";
import type { ChatMessage, ChatOptions, ToolDefinition } from "../../src/index.js";
import type { BedrockConverseProviderOptions } from "../../src/llm/bedrock/index.js";
import { faultsIn } from "../support/bedrock-rules.js";
import { bedrockSubject } from "../support/bedrock-subject.js";
import { CLAUDE, LLAMA, NOVA, OK, refusal, served, type WireRequest } from "../support/bedrock-wire.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";

const tool = (name: string): ToolDefinition => ({ type: "function", function: { name, description: "" } });
const image = (url: string) => ({ type: "image_url", image_url: { url } }) as const;
const call = (id: string, name: string, args = "{}") =>
  ({ id, type: "function", function: { name, arguments: args } }) as const;

const PIXEL = image("data:image/jpg;base64,/9j/4A==");
const WIRE_PIXEL = { image: { format: "jpeg", source: { bytes: "/9j/4A==" } } };
const TOOLS = [tool("look"), tool("add")];
const ROUND: readonly ChatMessage[] = [
  ...HELLO,
  { role: "assistant", content: null, tool_calls: [call("a", "look"), call("b", "add", '{"n":1}')] },
  { role: "tool", tool_call_id: "a", content: [{ type: "text", text: "Seen." }, PIXEL] },
  { role: "tool", tool_call_id: "b", content: "", is_error: true },
];
const SCHEMA = { type: "object", properties: { n: { type: "integer", minimum: 1 } }, required: ["n"] };
const OUTPUT = { responseFormat: { type: "json_schema", json_schema: { name: "my plan", schema: SCHEMA } } } as const;
const CACHE_POINT = { cachePoint: { type: "default" } };

async function sent(messages = HELLO, options: ChatOptions = {}, setup: Partial<BedrockConverseProviderOptions> = {}) {
  const { provider, requests } = await served(OK, setup);
  await provider.chat(messages, options);
  const body = requests[0]?.body as WireRequest;
  expect([...faultsIn(body)]).toEqual([]);
  return body;
}

test("nothing is sent that was not asked for", async () => {
  expect(await sent()).toEqual({ messages: [{ role: "user", content: [{ text: "Hello" }] }] });
});

test("turns start and end with the user, alternate and hold nothing blank", async () => {
  const { system, messages } = await sent([
    { role: "system", content: " " },
    { role: "assistant", content: "", provider_data: { anthropic: { blocks: [1] } }, reasoning: "Hmm." },
    { role: "user", content: [{ type: "text", text: "\n" }, PIXEL] },
    { role: "system", content: "Be brief." },
    { role: "user", content: "Cut \ud83d" },
    { role: "assistant", content: "It is " },
  ]);
  expect(system).toEqual([{ text: "Be brief." }]);
  expect(messages.map((turn) => turn.content)).toEqual([
    [{ text: "(no message)" }],
    [{ text: "(no reply)" }],
    [WIRE_PIXEL, { text: "Cut \ufffd" }],
    [{ text: "It is " }],
    [{ text: "(continue)" }],
  ]);
});

test.each([
  ["https://images.example/a.png?token=hidden", "does not fetch images by URL"],
  ["data:image/bmp;base64,AAAA", "PNG, JPEG, GIF and WebP"],
  ["data:image/png;base64,@@", "not valid base64"],
])("the image %s is refused before anything is sent", async (url, reason) => {
  const { provider, requests } = await served(OK);
  const error = await failureOf(provider.chat([{ role: "user", content: [image(url)] }]));
  expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining(reason) });
  expect(error.message).not.toContain("hidden");
  expect(requests).toEqual([]);
});

test("an image in S3 goes by its location", async () => {
  const { provider, requests } = await served(OK, { model: NOVA });
  await provider.chat([{ role: "user", content: [image("s3://bucket/a.png")] }]);
  const source = { s3Location: { uri: "s3://bucket/a.png" } };
  expect(requests[0]?.body.messages[0]?.content).toEqual([{ image: { format: "png", source } }]);
});

test.each([
  { model: CLAUDE },
  { model: NOVA },
  { model: "arn:aws:bedrock:us-east-1:1:application-inference-profile/abc", baseModel: CLAUDE },
])("$model gets a status and images in its tool results", async (setup) => {
  expect((await sent(ROUND, { tools: TOOLS }, setup)).messages[2]?.content).toEqual([
    { toolResult: { toolUseId: "a", status: "success", content: [{ text: "Seen." }, WIRE_PIXEL] } },
    { toolResult: { toolUseId: "b", status: "error", content: [{ text: "(no output)" }] } },
  ]);
});

test.each([
  ["qwen.qwen3-vl-235b-a22b", 3],
  [LLAMA, 5],
])("%s gets no status, and its images after the results", async (model, turns) => {
  const { messages } = await sent(ROUND, { tools: TOOLS }, { model });
  expect(JSON.stringify(messages[2]?.content.slice(0, 2))).not.toMatch(/"status"|"image"/);
  expect(messages).toHaveLength(turns);
  expect(messages.at(-1)?.content.at(-1)).toEqual(WIRE_PIXEL);
});

test("a history with calls lists their tools even when none is offered", async () => {
  const { toolConfig } = await sent(ROUND);
  const description = expect.stringContaining("Do not call");
  expect(toolConfig?.tools).toMatchObject(["look", "add"].map((name) => ({ toolSpec: { name, description } })));
});

test("toolChoice none shows the model no tool, and tells past calls as text", async () => {
  const { toolConfig, messages } = await sent(ROUND, { tools: TOOLS, toolChoice: "none" });
  expect(toolConfig).toBeUndefined();
  expect(messages[1]?.content[1]).toEqual({ text: '[Call b: add {"n":1}]' });
  expect(messages[2]?.content.slice(0, 3)).toEqual([{ text: "[Result of call a]" }, { text: "Seen." }, WIRE_PIXEL]);
});

const ADD = { type: "function", function: { name: "add" } } as const;
const THINKING = { thinking: { type: "enabled", budget_tokens: 1024 } };

test.each([
  [CLAUDE, "auto", {}, 2, undefined, false],
  [CLAUDE, "required", {}, 2, { any: {} }, false],
  [CLAUDE, ADD, {}, 2, { tool: { name: "add" } }, false],
  [LLAMA, ADD, {}, 1, { any: {} }, false],
  [CLAUDE, ADD, THINKING, 1, undefined, true],
] as const)("%s with the choice %j and %j", async (model, toolChoice, providerOptions, offered, choice, told) => {
  const { toolConfig, system } = await sent(HELLO, { tools: TOOLS, toolChoice, providerOptions }, { model });
  expect([toolConfig?.tools.length, toolConfig?.toolChoice, Boolean(system)]).toEqual([offered, choice, told]);
});

test.each([
  [{ toolChoice: ADD }, '"add", which is not offered'],
  [{ toolChoice: "required" }, "no tools are offered"],
  [
    { tools: [{ type: "function", function: { name: "n", parameters: { type: "string" } } }] },
    'tool "n" cannot be sent: at #',
  ],
] as const)("%j is refused with its reason", async (options, reason) => {
  const { provider } = await served(OK);
  const message = expect.stringContaining(reason);
  expect(await failureOf(provider.chat(HELLO, options))).toMatchObject({ code: "invalid_request", message });
});

test.each(MODES)("%s fits names and ids, and maps names back", async (mode) => {
  const { url } = await bedrockSubject.serve([{ reasoning: "Hmm.", calls: [{ tool: 0, arguments: {} }] }]);
  const provider = bedrockSubject.at(url);
  const history: ChatMessage[] = [
    ...HELLO,
    { role: "assistant", content: null, tool_calls: [call("functions.天气:0", "files/read", "{broken")] },
    { role: "tool", tool_call_id: "functions.天气:0", content: "No." },
  ];
  const options = { tools: [tool("files/read")] };
  const message = (await complete(provider, mode, history, options)).choices[0]?.message;
  const made = message?.tool_calls?.[0];
  expect(made?.function).toEqual({ name: "files/read", arguments: "{}" });
  history.push(message as ChatMessage, { role: "tool", tool_call_id: made?.id ?? "", content: "Yes." });
  expect((await complete(provider, mode, history, options)).choices[0]?.message.content).toBe("ok");
});

test("providerOptions join the request, and what Converse does not define goes to the model", async () => {
  const guardrailConfig = { guardrailIdentifier: "g", guardrailVersion: "1" };
  const [grounding, bash] = [{ systemTool: { name: "nova_grounding" } }, { type: "bash_20250124", name: "bash" }];
  const providerOptions = {
    ...THINKING,
    guardrailConfig,
    inferenceConfig: { topP: 0.5 },
    additionalModelRequestFields: { top_k: 3 },
    tools: [grounding, bash],
  };
  expect(
    await sent(HELLO, { tools: [tool("add")], maxTokens: 9, temperature: 0, stop: "|", providerOptions }),
  ).toMatchObject({
    guardrailConfig,
    inferenceConfig: { maxTokens: 9, temperature: 0, stopSequences: ["|"], topP: 0.5 },
    additionalModelRequestFields: { ...THINKING, top_k: 3, tools: [bash] },
    toolConfig: { tools: [{ toolSpec: { name: "add" } }, grounding] },
  });
});

test.each([
  [CLAUDE, true, [true, true, true, false, true]],
  [NOVA, true, [false, true, true, false, false]],
  [LLAMA, true, [false, false, false, false, false, false, false]],
  [CLAUDE, undefined, [false, false, false, false, false]],
])("%s with promptCaching %s has cache points where it can", async (model, promptCaching, marked) => {
  const history = [{ role: "system", content: "Be brief." } as const, ...ROUND];
  const { toolConfig, system, messages } = await sent(history, { tools: TOOLS }, { model, promptCaching });
  const lists = [toolConfig?.tools, system, ...messages.map((turn) => turn.content)];
  expect(lists.map((list) => JSON.stringify(list?.at(-1)) === JSON.stringify(CACHE_POINT))).toEqual(marked);
});

test("an output schema is fitted to Claude's limits", async () => {
  const output = (await sent(HELLO, OUTPUT)).outputConfig?.textFormat?.structure.jsonSchema;
  expect(output?.name).toBe("my_plan");
  expect(JSON.parse(output?.schema ?? "")).toMatchObject({ required: ["n"], additionalProperties: false });
});

test.each([NOVA, "anthropic.claude-sonnet-4-20250514-v1:0"])("%s gets the schema in its prompt", async (model) => {
  const { outputConfig, system } = await sent(HELLO, OUTPUT, { model });
  expect(outputConfig).toBeUndefined();
  expect(system?.[0]?.text).toContain(JSON.stringify(SCHEMA));
});

test("a schema beyond Claude's limits goes in the prompt, unless it is strict", async () => {
  const schema = { type: "object", properties: { next: { $ref: "#" } } };
  const format = (strict: boolean) =>
    ({ responseFormat: { type: "json_schema", json_schema: { name: "list", schema, strict } } }) as const;
  expect((await sent(HELLO, format(false))).system?.[0]?.text).toContain(JSON.stringify(schema));
  const { provider } = await served(OK);
  expect((await failureOf(provider.chat(HELLO, format(true)))).message).toMatch(/"list".*#\/properties\/next/);
});

test.each<[string, RegExp, ChatOptions]>([
  ["This model doesn't support the outputConfig field.", /outputConfig/, OUTPUT],
  ["This model doesn't support system messages.", /"system"/, { responseFormat: { type: "json_object" } }],
  ["This model doesn't support the toolConfig.toolChoice.tool field.", /"tool":/, { tools: TOOLS, toolChoice: ADD }],
  [
    "This model doesn't support the toolConfig.toolChoice.any field.",
    /"any"/,
    { tools: TOOLS, toolChoice: "required" },
  ],
  ["This model doesn't support tool use in streaming mode.", /converse-stream/, { tools: TOOLS }],
  ["This model doesn't support tool use.", /toolConfig/, {}],
  ["This model doesn't support the status field.", /"status"/, { tools: TOOLS }],
  ["You invoked an unsupported model or your request did not allow prompt caching.", /cachePoint/, {}],
])("the refusal %j is met once, and then avoided", async (message, refused, options) => {
  const { provider, requests } = await served(
    (request) =>
      refused.test(request.path + JSON.stringify(request.body))
        ? refusal(400, "ValidationException", message)
        : OK(request),
    { promptCaching: true },
  );
  for (const count of [2, 3]) {
    expect((await complete(provider, "stream", ROUND, options)).choices[0]?.message.content).toBe("ok");
    expect(requests).toHaveLength(count);
  }
});

test("Claude goes on without thinking only in a turn that another model began", async () => {
  const message = "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.";
  const { provider, requests } = await served((request, index) =>
    index === 0 ? refusal(400, "ValidationException", message) : OK(request),
  );
  await provider.chat(ROUND, { tools: TOOLS, providerOptions: THINKING });
  await provider.chat(HELLO, { providerOptions: THINKING });
  expect(requests.map(({ body }) => body.additionalModelRequestFields)).toEqual([THINKING, undefined, THINKING]);
});

test("a refusal with no way round is not sent again", async () => {
  const { provider, requests } = await served(() =>
    refusal(400, "ValidationException", "This model doesn't support tool use."),
  );
  expect((await failureOf(provider.chat(HELLO, { tools: TOOLS }))).code).toBe("invalid_request");
  expect(requests).toHaveLength(1);
});
