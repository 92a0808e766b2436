// The server here is written from the types of the openai package and public error reports. It is not recorded traffic.
import { describe, expect, test } from "vitest";
import {
  type AssistantMessage,
  type ChatMessage,
  FunctionCallingAgent,
  functionTool,
  type ToolDefinition,
} from "../../src/index.js";
import { complete, failureOf, HELLO, MODES, type Mode } from "../support/calls.js";
import { loopback } from "../support/loopback.js";
import { responsesServer } from "../support/openai-responses-server.js";
import {
  callItem,
  type Item,
  messageItem,
  type ResponsesRequest,
  reasoningItem,
  respond,
} from "../support/openai-responses-wire.js";
import { responsesSubject } from "../support/openai-subject.js";
import { providerAt, refusal } from "../support/openai-wire.js";

const OK = [messageItem("msg_ok", "ok")];
const IMAGE = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } } as const;
const tool = (name: string): ToolDefinition => ({
  type: "function",
  function: { name, parameters: { type: "object", properties: { a: { type: "number" } } } },
});

async function strict(...outputs: (readonly Item[])[]) {
  const server = await responsesServer((_request, turn) => outputs[turn] ?? OK);
  return { ...server, provider: providerAt(server.url, { api: "responses" }) };
}

const answered = (message: AssistantMessage): ChatMessage[] => [
  ...HELLO,
  message,
  ...(message.tool_calls ?? []).map(({ id }) => ({ role: "tool", tool_call_id: id, content: "done" }) as const),
  { role: "user", content: "Go on" },
];

describe("settings", () => {
  test("a plain request is stateless and asks for nothing else", async () => {
    const { provider, requests } = await strict();
    await provider.chat([{ role: "system", content: "Be brief." }, ...HELLO]);
    expect(requests[0]?.body).toEqual({
      model: "test-model",
      input: [{ role: "system", content: "Be brief." }, ...HELLO],
      store: false,
      include: ["reasoning.encrypted_content"],
    });
  });

  test("providerOptions add to tools, include and text", async () => {
    const { provider, requests } = await strict();
    const schema = { type: "object", properties: { a: { type: "string" } }, required: ["a"] };
    await provider.chat(HELLO, {
      tools: [tool("add")],
      maxTokens: 50,
      temperature: 0,
      responseFormat: { type: "json_schema", json_schema: { name: "an answer", schema } },
      providerOptions: {
        tools: [{ type: "web_search" }],
        include: ["web_search_call.results"],
        text: { verbosity: "low" },
        reasoning: { summary: "auto" },
      },
    });
    expect(requests[0]?.body).toMatchObject({
      tools: [{ type: "function", name: "add", strict: false }, { type: "web_search" }],
      max_output_tokens: 50,
      temperature: 0,
      include: ["reasoning.encrypted_content", "web_search_call.results"],
      text: { verbosity: "low", format: { type: "json_schema", name: "an_answer", strict: true, schema } },
      reasoning: { summary: "auto" },
    });
  });

  test.each(MODES)("%s: a fitted name is forced, and mapped back", async (mode) => {
    const { url, requests } = await responsesSubject.serve();
    const options = { tools: [tool("add"), tool("files.read")], toolChoice: tool("files.read") };
    const { choices } = await complete(responsesSubject.at(url), mode, HELLO, options);
    expect(requests[0]?.body).toMatchObject({ tool_choice: { type: "function", name: "files_read" } });
    expect(choices[0]?.message.tool_calls?.[0]?.function.name).toBe("files.read");
  });

  test("stop is refused, not dropped", async () => {
    const { provider, requests } = await strict();
    expect((await failureOf(provider.chat(HELLO, { stop: "END" }))).message).toContain('api: "chat"');
    expect(requests).toHaveLength(0);
  });

  test("a model with no encrypted reasoning is asked for it only once", async () => {
    const { url, requests } = await loopback<ResponsesRequest>(({ body }) =>
      body.include ? refusal(400, "Encrypted content is not supported with this model.") : respond(body, OK),
    );
    const provider = providerAt(url, { api: "responses" });
    await provider.chat(HELLO);
    await provider.chat(HELLO);
    expect(requests.map(({ body }) => "include" in body)).toEqual([true, false, false]);
  });

  test("an unknown api is refused at once", () => {
    expect(() => providerAt("http://127.0.0.1", { api: "response" as "responses" })).toThrow('"responses"');
  });
});

test("images stay in the user message and the tool result that they came in", async () => {
  const { provider, requests } = await strict();
  const id = `foreign.${"x".repeat(70)}`;
  await provider.chat([
    { role: "user", content: [IMAGE] },
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: { name: "look", arguments: "{" } }],
    },
    { role: "tool", tool_call_id: id, content: [{ type: "text", text: "Here \ud83d" }, IMAGE] },
  ]);
  const image = { type: "input_image", image_url: IMAGE.image_url.url, detail: "auto" };
  expect(requests[0]?.body.input).toMatchObject([
    { content: [image] },
    { type: "function_call" },
    { output: [{ type: "input_text", text: "Here \ufffd" }, image] },
  ]);
});

describe("reasoning", () => {
  const OUTPUT = [
    reasoningItem("rs_1", "Search first."),
    { type: "web_search_call", id: "ws_1", status: "completed", action: { type: "search", query: "rain" } },
    messageItem("msg_1", "One\n\nsecret.", { phase: "commentary" }),
    reasoningItem("rs_2"),
    messageItem("msg_2", "Two 🌧", { phase: "final_answer" }),
    reasoningItem("rs_3", "Now add."),
    callItem("1", "add", '{"a": 1}'),
    callItem("2", "add"),
  ];

  /** The items that go back for `output`, once its message has been stored and passed through `edit`. */
  async function sentBack(mode: Mode, output: readonly Item[], edit = (message: AssistantMessage) => message) {
    const { provider, requests } = await strict(output);
    const { choices } = await complete(provider, mode);
    await complete(provider, mode, answered(edit(JSON.parse(JSON.stringify(choices[0]?.message)))));
    expect(requests).toHaveLength(2);
    return requests[1]?.body.input.filter((item) => item.role !== "user" && item.type !== "function_call_output") ?? [];
  }
  const ids = (items: readonly Item[]) => items.map((item) => item.id);

  test.each(MODES)("%s: goes back unchanged and in order, after JSON", async (mode) => {
    expect(await sentBack(mode, OUTPUT)).toEqual(OUTPUT);
  });

  test("goes back with the edited text, and the old text is kept nowhere", async () => {
    const items = await sentBack("chat", OUTPUT, (message) => {
      expect(JSON.stringify(message.provider_data)).not.toContain("secret");
      return { ...message, content: "Edited." };
    });
    expect(ids(items)).toEqual(["rs_1", "ws_1", "rs_2", "msg_2", "rs_3", "fc_1", "fc_2"]);
    expect(items[3]?.content).toMatchObject([{ text: "Edited." }]);
  });

  test("is left out when all that it led to was removed", async () => {
    const items = await sentBack("chat", OUTPUT, (message) => ({ ...message, tool_calls: undefined }));
    expect(ids(items)).toEqual(["rs_1", "ws_1", "msg_1", "rs_2", "msg_2"]);
  });

  test("stays with a call when the text before it was removed", async () => {
    const output = [reasoningItem("rs_1"), messageItem("msg_1", "Adding."), callItem("1", "add")];
    expect(ids(await sentBack("chat", output, (message) => ({ ...message, content: null })))).toEqual(["rs_1", "fc_1"]);
  });

  test("is left out when it led to nothing", async () => {
    expect(await sentBack("chat", [reasoningItem("rs_1")])).toEqual([{ role: "assistant", content: "(no reply)" }]);
  });

  test("that came without its encrypted content is left out, with the ids that depend on it", async () => {
    const output = [
      { type: "reasoning", id: "rs_1", summary: [] },
      messageItem("msg_1", "Hi", { phase: "final_answer" }),
    ];
    expect(await sentBack("chat", output)).toEqual([{ role: "assistant", content: "Hi", phase: "final_answer" }]);
  });

  test("stays with a call whose id the loop replaced", async () => {
    const again = { ...callItem("1", "add"), id: "fc_again" };
    const { provider, requests } = await strict(
      [reasoningItem("rs_1"), callItem("1", "add")],
      [reasoningItem("rs_2"), again],
    );
    const add = functionTool({ name: "add", description: "Adds.", parameters: { type: "object" }, run: () => 3 });
    expect(await new FunctionCallingAgent("a", provider, [add]).step("Go")).toMatchObject({ output: "ok" });
    expect(requests).toHaveLength(3);
    const [reasoning, call] = requests[2]?.body.input.slice(-3) ?? [];
    expect([reasoning?.id, call?.id]).toEqual(["rs_2", "fc_again"]);
    expect(call?.call_id).not.toBe("call_1");
  });

  test("is kept from another model", async () => {
    const [first, second] = [await strict(OUTPUT), await strict()];
    const { choices } = await first.provider.chat(HELLO);
    await providerAt(second.url, { api: "responses", model: "other" }).chat(
      answered(choices[0]?.message as AssistantMessage),
    );
    expect(second.requests.map(({ body }) => body.input.filter((item) => item.id))).toEqual([[]]);
  });

  test("that the server cannot decrypt is dropped from that request alone", async () => {
    const foreign = { ...reasoningItem("rs_1"), encrypted_content: "another account's" };
    const [first, second] = [await strict([foreign, ...OK]), await strict(OK, OUTPUT)];
    const reply = async ({ provider }: typeof first) =>
      (await provider.chat(HELLO)).choices[0]?.message as AssistantMessage;
    await second.provider.chat(answered(await reply(first)));
    await second.provider.chat(answered(await reply(second)));
    const reasoned = second.requests.map(({ body }) => body.input.some((item) => item.type === "reasoning"));
    expect(reasoned).toEqual([true, false, false, true]);
  });
});
