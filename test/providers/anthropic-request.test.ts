// The server's rules are written from the SDK's types and public reports. Nothing here is recorded.
import { describe, expect, test } from "vitest";
import type { ChatMessage, ChatOptions, ContentPart, JsonSchema, ToolDefinition } from "../../src/index.js";
import { AnthropicProvider, type AnthropicProviderOptions } from "../../src/llm/anthropic/index.js";
import { anthropicServer, anthropicSubject } from "../support/anthropic-subject.js";
import { DUMMY_KEY, text, type WireRequest } from "../support/anthropic-wire.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";

const tool = (name: string, parameters?: JsonSchema): ToolDefinition => ({
  type: "function",
  function: { name, parameters },
});
const picture = (url: string): ContentPart => ({ type: "image_url", image_url: { url } });
const named = (name: string) => ({ type: "function", function: { name } }) as const;
const tools = [tool("files.read")];
const thinking = { type: "enabled", budget_tokens: 20_000 };
const FOREIGN: ChatMessage[] = [
  ...HELLO,
  {
    role: "assistant",
    content: "",
    reasoning: "Read it.",
    provider_data: { gemini: { signature: "abc" } },
    tool_calls: [{ id: "functions.read:0", type: "function", function: { name: "files.read", arguments: "{oops" } }],
  },
  { role: "tool", tool_call_id: "functions.read:0", content: "", is_error: true },
];

/** The request, once the strict server has accepted it. */
async function sent(messages: readonly ChatMessage[], options?: ChatOptions, setup?: AnthropicProviderOptions) {
  const { url, requests } = await anthropicServer();
  await new AnthropicProvider({ baseUrl: url, apiKey: DUMMY_KEY, ...setup }).chat(messages, options);
  return requests[0]?.body as WireRequest;
}

describe("settings", () => {
  test("only the model and the required limit are sent unasked", async () => {
    const messages = [{ role: "user", content: [text("Hello")] }];
    expect(await sent(HELLO)).toEqual({ model: "claude-opus-4-8", max_tokens: 16_384, messages });
  });

  test("are passed on, with a limit that the SDK would refuse for a call that is not streamed", async () => {
    const options = { maxTokens: 128_000, temperature: 0, stop: "END", providerOptions: { top_k: 3 } };
    expect(await sent(HELLO, options)).toMatchObject({
      max_tokens: 128_000,
      temperature: 0,
      stop_sequences: ["END"],
      top_k: 3,
    });
  });

  test("the default limit is within an older model's own", async () => {
    expect((await sent(HELLO, {}, { model: "claude-3-haiku-20240307" })).max_tokens).toBe(4096);
  });

  test("promptCaching marks the request, and the end of the part that conversations share", async () => {
    const cache_control = { type: "ephemeral" };
    const prompted = await sent(
      [{ role: "system", content: "Be brief." }, ...HELLO],
      { tools },
      { promptCaching: true },
    );
    expect(prompted).toMatchObject({ cache_control, system: [{ text: "Be brief.", cache_control }] });
    const hour = { cache_control: { ...cache_control, ttl: "1h" } };
    expect(await sent(HELLO, { tools, providerOptions: hour }, { promptCaching: true })).toMatchObject({
      ...hour,
      tools: [hour],
    });
  });
});

describe("history", () => {
  test("system messages go in front, and turns start and end with the user", async () => {
    const { system, messages } = await sent([
      { role: "system", content: "One." },
      { role: "assistant", content: null },
      { role: "user", content: " " },
      { role: "system", content: "Two." },
      { role: "user", content: "Cut \ud83c" },
      { role: "assistant", content: "Done. " },
    ]);
    expect(system).toEqual([text("One."), text("Two.")]);
    expect(messages.map(({ content }) => content.map((block) => block.text))).toEqual([
      ["(start of the conversation)"],
      ["(no reply)"],
      ["(empty message)", "Cut \ufffd"],
      ["Done. "],
      ["(continue)"],
    ]);
  });

  test("another vendor's call is fitted, and its tool is defined but forbidden when none are offered", async () => {
    const request = await sent(FOREIGN);
    expect(request).toMatchObject({ tools: [{ name: "files_read" }], tool_choice: { type: "none" } });
    expect(request.messages.slice(1)).toMatchObject([
      { content: [{ type: "tool_use", name: "files_read", input: { invalid_arguments: "{oops" } }] },
      { content: [{ type: "tool_result", is_error: true, content: [text("The tool failed.")] }] },
    ]);
  });

  test("an image goes by address, or as bytes with the type that they have", async () => {
    const content = [picture("https://example.test/a.png"), picture("data:image/jpeg;base64,iVBORw0KGgo=")];
    expect((await sent([{ role: "user", content }])).messages[0]?.content.map(({ source }) => source)).toEqual([
      { type: "url", url: "https://example.test/a.png" },
      { type: "base64", media_type: "image/png", data: "iVBORw0KGgo=" },
    ]);
  });

  test("an image that Claude cannot read is refused by its type", async () => {
    const error = await failureOf(sent([{ role: "user", content: [picture("data:image/svg+xml;base64,PHN2Zz4=")] }]));
    expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining("image/svg+xml") });
  });
});

describe("thinking on a budget", () => {
  const options = { tools, providerOptions: { thinking } };

  test.each(MODES)("lasts through a tool loop in %s", async (mode) => {
    const { url, requests } = await anthropicServer([{ reasoning: "Read it.", calls: [{ tool: 0, arguments: {} }] }]);
    const provider = anthropicSubject.at(url);
    const messages = [
      ...HELLO,
      ...(await complete(provider, mode, HELLO, options)).choices.map(({ message }) => message),
    ];
    const [call] = messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
    expect(call?.function).toEqual({ name: "files.read", arguments: "{}" });
    await complete(
      provider,
      mode,
      [...messages, { role: "tool", tool_call_id: String(call?.id), content: "" }],
      options,
    );
    expect(requests[1]?.body.thinking).toEqual(thinking);
  });

  test("is left out until the end of a turn that another model began", async () => {
    expect(await sent(FOREIGN, options)).not.toHaveProperty("thinking");
    expect(await sent([...FOREIGN, { role: "assistant", content: "Done." }, ...HELLO], options)).toMatchObject({
      thinking,
    });
  });

  test("gives way to a forced choice", async () => {
    expect(await sent(HELLO, { ...options, toolChoice: "required" })).not.toHaveProperty("thinking");
  });

  test("adaptive thinking has neither limit", async () => {
    const providerOptions = { thinking: { type: "adaptive" } };
    expect(await sent(FOREIGN, { tools, toolChoice: "required", providerOptions })).toMatchObject(providerOptions);
  });
});

describe("tools", () => {
  test.each([
    ["auto", { type: "auto" }],
    ["none", { type: "none" }],
    ["required", { type: "any" }],
    [named("files.read"), { type: "tool", name: "files_read" }],
  ] as const)("the choice %j is sent as %j", async (toolChoice, expected) => {
    expect((await sent(HELLO, { tools, toolChoice })).tool_choice).toEqual(expected);
  });

  test("a choice of a tool that is not offered is refused by name", async () => {
    expect((await failureOf(sent(HELLO, { tools, toolChoice: named("gone") }))).message).toContain('"gone"');
  });

  test("a model that cannot be forced is told to call the tool", async () => {
    const request = await sent(HELLO, { tools, toolChoice: named("files.read") }, { model: "claude-fable-5" });
    expect([request.tool_choice, request.system]).toEqual([
      { type: "auto" },
      [text('Answer by calling the tool "files_read".')],
    ]);
  });

  test("providerOptions add to the agent's tools and choice", async () => {
    const search = { type: "web_search_20250305", name: "web_search" };
    const providerOptions = { tools: [search], tool_choice: { disable_parallel_tool_use: true } };
    expect(await sent(HELLO, { tools, toolChoice: "required", providerOptions })).toMatchObject({
      tools: [{ name: "files_read" }, search],
      tool_choice: { type: "any", disable_parallel_tool_use: true },
    });
  });

  test("parameters that are not an object are refused with the tool and the path", async () => {
    const error = await failureOf(sent(HELLO, { tools: [tool("say", { type: "string" })] }));
    expect(error.message).toMatch(/the tool "say".*at #/);
  });
});

describe("output", () => {
  const asking = (schema: JsonSchema, strict?: boolean): ChatOptions => ({
    responseFormat: { type: "json_schema", json_schema: { name: "tree", schema, strict } },
  });
  const TREE = { type: "object", properties: { child: { $ref: "#" } } };

  test("a schema shares output_config with providerOptions", async () => {
    const schema = { type: "object", properties: { age: { type: "integer", minimum: 0 } } };
    const request = await sent(HELLO, { ...asking(schema), providerOptions: { output_config: { effort: "low" } } });
    expect(request.output_config).toMatchObject({ effort: "low", format: { schema: { additionalProperties: false } } });
  });

  test("json_object is asked for in words", async () => {
    expect((await sent(HELLO, { responseFormat: { type: "json_object" } })).system?.[0]?.text).toContain(
      "one JSON object",
    );
  });

  test("a schema beyond Claude's limits goes in the prompt, or is refused if strict", async () => {
    expect((await sent(HELLO, asking(TREE))).system?.[0]?.text).toContain(JSON.stringify(TREE));
    expect((await failureOf(sent(HELLO, asking(TREE, true)))).message).toMatch(/"tree".*#\/properties\/child/);
  });
});
