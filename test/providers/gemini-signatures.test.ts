// These replies are written from the SDK's types, not recorded.
import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage } from "../../src/index.js";
import { complete, HELLO, MODES, type Mode } from "../support/calls.js";
import { geminiServer } from "../support/gemini-subject.js";
import { OLDER_MODEL, PLACEHOLDER, providerAt, replying, type WirePart } from "../support/gemini-wire.js";

const THOUGHT = { text: "Hmm 🤔", thought: true, thoughtSignature: "b25l" };
const TEXT = { text: "The secret is 42.", thoughtSignature: "dHdv" };
const FIRST = { functionCall: { name: "a", args: { x: 1 }, id: "id1" }, thoughtSignature: "dGhyZWU=" };
const SECOND = { functionCall: { name: "b", args: {}, id: "id2" } };

const answered = (message: AssistantMessage): ChatMessage[] => [
  ...HELLO,
  message,
  ...(message.tool_calls?.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "done" }) as const) ?? HELLO),
];

/** The parts that go back, after the message has been through JSON and `edit`. */
async function returned(mode: Mode, parts: WirePart[], edit = (message: AssistantMessage) => message, options = {}) {
  const { provider, url, requests } = await replying(parts);
  const message = JSON.parse(JSON.stringify((await complete(provider, mode)).choices[0]?.message));
  await providerAt(url, options).chat(answered(edit(message)));
  return requests[1]?.body.contents[1]?.parts;
}

describe.each(MODES)("after %s", (mode) => {
  test("each signature goes back on its part, in order, with what Google ran itself", async () => {
    const ran = { executableCode: { language: "PYTHON", code: "1" }, thoughtSignature: "Zm91cg==" };
    const parts = [THOUGHT, TEXT, ran, { codeExecutionResult: { output: "1" } }, FIRST, { text: "And:" }, SECOND];
    expect(await returned(mode, parts)).toEqual(parts);
  });

  test.each([
    ["first", [{ text: "a", thoughtSignature: "b25l" }, { text: "b" }]],
    ["empty last", [{ text: "a" }, { text: "b" }, { text: "", thoughtSignature: "b25l" }]],
  ])("text signed on its %s piece goes back as one part", async (_label, parts) => {
    expect(await returned(mode, parts)).toEqual([{ text: "ab", thoughtSignature: "b25l" }]);
  });

  test("edited text goes back unsigned, nothing keeps the original, and the call stays signed", async () => {
    const parts = await returned(mode, [THOUGHT, TEXT, FIRST], (message) => {
      expect(JSON.stringify(message.provider_data)).not.toMatch(/secret|Hmm/);
      return { ...message, content: "The secret is **." };
    });
    expect(parts).toEqual([THOUGHT, { text: "The secret is **." }, FIRST]);
  });

  test("reasoning that was removed stays out", async () => {
    expect(await returned(mode, [THOUGHT, TEXT], (message) => ({ ...message, reasoning: undefined }))).toEqual([TEXT]);
  });

  test("a call whose id was replaced keeps its signature", async () => {
    const edit = (message: AssistantMessage) => ({
      ...message,
      tool_calls: message.tool_calls?.map((call) => ({ ...call, id: "new" })),
    });
    expect(await returned(mode, [FIRST], edit)).toEqual([
      { ...FIRST, functionCall: { ...FIRST.functionCall, id: "new" } },
    ]);
  });

  test("when the signed call is removed, the next gets the placeholder", async () => {
    const edit = (message: AssistantMessage) => ({ ...message, tool_calls: message.tool_calls?.slice(1) });
    expect(await returned(mode, [FIRST, SECOND], edit)).toEqual([{ ...SECOND, thoughtSignature: PLACEHOLDER }]);
  });

  test("the strict server takes a signed history back", async () => {
    const server = await geminiServer([
      { reasoning: "Think.", content: "An answer." },
      { calls: [{ tool: 0, arguments: {} }] },
    ]);
    const options = { tools: [{ type: "function", function: { name: "天气 now" } }] } as const;
    const history: ChatMessage[] = [...HELLO];
    for (let turn = 0; turn < 3; turn++) {
      const { choices } = await complete(providerAt(server.url), mode, history, options);
      history.push(...answered(choices[0]?.message as AssistantMessage).slice(1));
    }
    expect(history.filter(({ role }) => role === "assistant")).toMatchObject([
      { content: "An answer.", reasoning: "Think." },
      { tool_calls: [{ function: { name: "天气 now" } }] },
      { content: "ok" },
    ]);
  });
});

test("another vendor's data is left out, and only the first call gets the placeholder", async () => {
  const edit = (message: AssistantMessage) => ({ ...message, provider_data: { anthropic: { signature: "theirs" } } });
  expect(await returned("chat", [THOUGHT, FIRST, SECOND], edit)).toEqual([
    { ...FIRST, thoughtSignature: PLACEHOLDER },
    SECOND,
  ]);
  expect(await returned("chat", [SECOND], edit, { model: OLDER_MODEL })).toEqual([SECOND]);
});

test("Vertex is sent neither the signatures nor the ids of the Gemini API", async () => {
  expect(await returned("chat", [FIRST], undefined, { vertex: true })).toEqual([
    { functionCall: { name: "a", args: { x: 1 } }, thoughtSignature: PLACEHOLDER },
  ]);
});

test("Vertex gets its own id back, on the call and on its result", async () => {
  const { provider, requests } = await replying([FIRST], { vertex: true });
  await provider.chat(answered((await provider.chat(HELLO)).choices[0]?.message as AssistantMessage));
  expect(requests[1]?.body.contents.slice(1)).toMatchObject([
    { parts: [FIRST] },
    { parts: [{ functionResponse: { id: "id1" } }] },
  ]);
});
