import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  type ChatMessage,
  FunctionCallingAgent,
  functionTool,
  type LlmProvider,
  OpenAICompatProvider,
  toolResult,
} from "../../src/index.js";
import { bedrockSubject } from "../support/bedrock-subject.js";
import { HELLO, MODES, type Mode } from "../support/calls.js";
import { loopback } from "../support/loopback.js";
import { completion, DUMMY_KEY } from "../support/openai-wire.js";
import type { ModelTurn, VendorSubject } from "../support/vendor-subject.js";
import { VENDORS } from "../support/vendors.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const image = { type: "image_url", image_url: { url: `data:image/png;base64,${PIXEL}` } } as const;

/** Names, schemas and results that no vendor takes as they are. */
const tools = [
  functionTool({
    name: "2.weather/look up",
    description: "Looks up the weather.",
    parameters: z.object({ city: z.string().regex(/^[A-Z]/), unit: z.literal("C").optional() }),
    run: ({ city }) => `Sunny in ${city}`,
  }),
  functionTool({
    name: "截图",
    description: "",
    parameters: z.object({}),
    run: () => toolResult({ output: "Taken.", content: [image] }),
  }),
  functionTool({ name: "silent-tool", description: "Says nothing.", parameters: z.object({}), run: () => {} }),
];

const TURNS: ModelTurn[] = [
  {
    reasoning: "Two things to do.",
    content: "Let me look.",
    calls: [
      { tool: 0, arguments: { city: "Zürich" } },
      { tool: 1, arguments: {} },
    ],
  },
  {
    reasoning: "And two more.",
    calls: [
      { tool: 0, arguments: { city: "lower case" } },
      { tool: 2, arguments: {} },
    ],
  },
  { reasoning: "That is all.", content: "Sunny ☀" },
];

const throughJson = (messages: ChatMessage[]): ChatMessage[] => JSON.parse(JSON.stringify(messages));
const listening = (mode: Mode) => (mode === "stream" ? { onEvent() {} } : {});
const agentOn = (provider: LlmProvider, options = {}) =>
  new FunctionCallingAgent("agent", provider, tools, { instructions: "Be brief.", ...options });

async function connect(vendor: VendorSubject, turns?: ModelTurn[]) {
  const server = await vendor.serve(turns);
  return { server, provider: vendor.at(server.url, { maxRetries: 0 }) };
}

async function converse(vendor: VendorSubject, mode: Mode, history?: ChatMessage[]) {
  const { provider, server } = await connect(vendor, TURNS);
  const result = await agentOn(provider).step([{ type: "text", text: "Weather here?" }, image], {
    history,
    ...listening(mode),
  });
  return { ...result, provider, server };
}

/** What a program sees of a history, less the ids and whatever is private to a vendor. */
const meaning = (messages: ChatMessage[]) =>
  messages
    .slice(1)
    .map((message) =>
      message.role === "assistant"
        ? [
            message.content,
            ...(message.tool_calls ?? []).map(({ function: call }) => [call.name, JSON.parse(call.arguments)]),
          ]
        : message.content,
    );

describe.each(VENDORS)("$name", (vendor) => {
  test.each(MODES)("one program gives the same conversation as on every other vendor (%s)", async (mode) => {
    const { messages, usage, server } = await converse(vendor, mode);
    expect(meaning(messages)).toEqual([
      ["Let me look.", ["2.weather/look up", { city: "Zürich" }], ["截图", {}]],
      "Sunny in Zürich",
      [{ type: "text", text: "Taken." }, image],
      [null, ["2.weather/look up", { city: "lower case" }], ["silent-tool", {}]],
      expect.stringContaining("Invalid arguments"),
      "",
      ["Sunny ☀"],
    ]);
    expect(usage.total_tokens).toBeGreaterThan(0);
    expect(JSON.stringify(server.requests[2]?.body).split(PIXEL)).toHaveLength(3);
  });

  test.each(MODES)("its own history goes back after a trip through JSON (%s)", async (mode) => {
    const { messages, provider, server } = await converse(vendor, mode);
    await agentOn(provider).step("Thanks", { history: messages });
    expect((await agentOn(provider).step("Thanks", { history: throughJson(messages) })).output).toBe("ok");
    expect(server.requests.at(-1)?.body).toEqual(server.requests.at(-2)?.body);
  });

  test.each(MODES)("structured output works beside tools (%s)", async (mode) => {
    const output = z.object({ grade: z.enum(["a", "b"]), notes: z.array(z.string()) });
    const { provider } = await connect(vendor, [
      { calls: [{ tool: 2, arguments: {} }] },
      { content: '{"grade":"a","notes":[]}' },
    ]);
    expect(await agentOn(provider, { output }).step("Grade it", listening(mode))).toMatchObject({
      value: { grade: expect.any(String) },
    });
  });

  test.each(["auto", "none", "required", { type: "function", function: { name: "截图" } }] as const)(
    "toolChoice %j",
    async (toolChoice) => {
      const { provider } = await connect(vendor);
      const { messages } = await agentOn(provider, { settings: { toolChoice } }).step("Go");
      const called = messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
      if (typeof toolChoice === "object") expect(called.map((call) => call.function.name)).toEqual(["截图"]);
      else expect(called).toHaveLength(toolChoice === "required" ? 1 : 0);
    },
  );

  test("a call id that repeats is sent once", async () => {
    const turn: ChatMessage[] = [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "call_0", type: "function", function: { name: "silent-tool", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "call_0", content: "Done." },
    ];
    const { provider, server } = await connect(vendor);
    const history: ChatMessage[] = [{ role: "user", content: "Go" }, ...turn, ...turn];
    expect((await agentOn(provider).step("Again", { history })).output).toBe("ok");
    // Once in the call and once in its result, on a wire that has ids.
    expect(JSON.stringify(server.requests[0]?.body).match(/"call_0"/g)?.length ?? 2).toBe(2);
  });

  test("the history of a run that went wrong is accepted", async () => {
    const call = (id: string, name: string, text: string) =>
      ({ id, type: "function", function: { name, arguments: text } }) as const;
    const long = `call:${"x".repeat(80)}`;
    const history: ChatMessage[] = [
      { role: "user", content: "" },
      { role: "assistant", content: null, refusal: "I cannot." },
      { role: "user", content: "Try." },
      { role: "user", content: "Please." },
      {
        role: "assistant",
        content: null,
        tool_calls: [call(long, "no such tool", '{"a":'), call("a|b", "截图", "[]")],
      },
      { role: "tool", tool_call_id: "a|b", content: "Its outcome is unknown.", is_error: true },
      { role: "tool", tool_call_id: long, content: [image] },
      { role: "system", content: "Summary: nothing worked." },
      { role: "assistant", content: "" },
    ];
    const { provider } = await connect(vendor);
    expect((await agentOn(provider).step("Again", { history })).output).toBe("ok");
    expect((await new FunctionCallingAgent("bare", provider, []).step("Again", { history })).output).toBe("ok");
  });

  test.each(VENDORS.filter((other) => other !== vendor))(
    "its history is accepted by $name, and comes back",
    async (other) => {
      const { messages, provider: first } = await converse(vendor, "stream");
      const history = throughJson(messages);

      const midTurn = await connect(other);
      const definitions = tools.map(
        ({ name, description, parameters }) =>
          ({ type: "function", function: { name, description, parameters } }) as const,
      );
      const reply = await midTurn.provider.chat(history.slice(0, -1), { tools: definitions });
      expect(reply.choices[0]?.message.content).toBe("ok");

      const both = throughJson([...history, ...(await converse(other, "chat", history)).messages]);
      expect((await agentOn(first).step("And now?", { history: both })).output).toBe("ok");
    },
  );
});

test("Bedrock is not sent a last assistant message to complete", async () => {
  const { provider, server } = await connect(bedrockSubject);
  await provider.chat([...HELLO, { role: "assistant", content: "Hi" }]);
  expect(server.requests[0]?.body).toMatchObject({
    messages: [{ role: "user" }, { role: "assistant" }, { role: "user" }],
  });
});

test.each([
  ["its name", "mistral-large-latest", []],
  ["its refusal", "m", [{ status: 400, body: { message: "Unexpected role 'user' after role 'tool'" } }]],
])(
  "a Mistral model, known by %s, gets a reply between a result and its moved image",
  async (_label, model, refusals) => {
    const server = await loopback<{ messages: ChatMessage[] }>([...refusals, completion({ content: "ok" })]);
    await new OpenAICompatProvider({ model, baseUrl: server.url, apiKey: DUMMY_KEY }).chat([
      ...HELLO,
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "a", type: "function", function: { name: "f", arguments: "{}" } }],
      },
      { role: "tool", tool_call_id: "a", content: [image] },
    ]);
    const roles = server.requests.at(-1)?.body.messages.map(({ role }) => role);
    expect(roles).toEqual(["user", "assistant", "tool", "assistant", "user"]);
  },
);
