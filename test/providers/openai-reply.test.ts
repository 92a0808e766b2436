import { describe, expect, test } from "vitest";
import { complete, HELLO } from "../support/calls.js";
import { type Served, sse } from "../support/loopback.js";
import { chunk, completion, served, streamOf, wireCall } from "../support/openai-wire.js";

// These replies are written after the quirks that compatible servers are reported to have. None is recorded.

async function read(response: Served) {
  const { provider } = await served([response]);
  const { choices, usage } = await complete(provider, response.bodyText ? "stream" : "chat");
  return { ...choices[0], usage };
}

const piece = (index: number | undefined, id: string | undefined, name: string | undefined, args: unknown) => ({
  tool_calls: [{ index, id, function: { name, arguments: args } }],
});

test("chat and stream give the same message", async () => {
  const annotations = [{ type: "url_citation", url_citation: { url: "https://a.example", title: "A" } }];
  const calls = [wireCall("", "f", '{"a":1}'), wireCall("b", "g", "")];
  const whole = await read(
    completion({ content: "héllo 🌍", reasoning_content: "hm", annotations, tool_calls: calls }),
  );
  const streamed = await read(
    streamOf([
      { role: "assistant", content: "", reasoning_content: "h" },
      { reasoning_content: "m", content: null },
      { content: "héllo " },
      { content: "🌍", annotations },
      piece(0, "", "f", '{"a"'),
      piece(1, "b", "g", ""),
      piece(0, undefined, undefined, ":1}"),
    ]),
  );
  expect(streamed).toEqual(whole);
  expect(whole.message).toMatchObject({
    content: "héllo 🌍",
    reasoning: "hm",
    sources: [{ url: "https://a.example", title: "A" }],
    tool_calls: [{ id: expect.stringMatching(/^[a-z\d]{9}$/) }, wireCall("b", "g", "{}")],
  });
});

describe("streamed calls", () => {
  test.each([
    ["no index", [piece(undefined, "a", "f", '{"x":'), piece(undefined, "", "", "1}"), piece(undefined, "b", "g", "")]],
    ["indexes from 1", [piece(1, "a", "f", '{"x":1}'), piece(2, "b", "g", "{}")]],
    ["all at index 0", [piece(0, "a", "f", '{"x":1}'), piece(0, "b", "g", "{"), piece(0, "", "", "}")]],
    ["repeated id and name", [piece(0, "a", "f", '{"x":'), piece(0, "a", "f", "1}"), piece(1, "b", "g", "null")]],
    ["a new id on every piece", [piece(0, "a", "f", '{"x":'), piece(0, "z", "", "1}"), piece(1, "b", "g", "")]],
    ["parsed arguments", [piece(0, "a", "f", { x: 1 }), piece(1, "b", "g", null)]],
  ])("with %s", async (_label, deltas) => {
    const { message, finish_reason } = await read(streamOf(deltas, "stop"));
    expect(message?.tool_calls).toEqual([wireCall("a", "f", '{"x":1}'), wireCall("b", "g")]);
    expect(finish_reason).toBe("tool_calls");
  });

  test("two calls of one tool with no id and one index stay two, with their own ids", async () => {
    const { message } = await read(streamOf([piece(0, "", "f", '{"x":1}'), piece(0, "", "f", '{"x":2}')]));
    expect(message?.tool_calls?.map((call) => call.function.arguments)).toEqual(['{"x":1}', '{"x":2}']);
    expect(new Set(message?.tool_calls?.map((call) => call.id)).size).toBe(2);
  });
});

describe("inline think tags", () => {
  test.each([
    ["\n<think>a < b</think>\n\nYes <think>", "Yes <think>", "a < b"],
    ["<think>cut </thi", null, "cut </thi"],
    ["<thin", "<thin", undefined],
    [" Use <think>x</think>", " Use <think>x</think>", undefined],
  ])("%j reads the same whole and letter by letter", async (text, content, reasoning) => {
    const expected = { role: "assistant", content, reasoning };
    expect((await read(completion({ content: text }, "length"))).message).toEqual(expected);
    expect(
      (
        await read(
          streamOf(
            Array.from(text, (letter) => ({ content: letter })),
            "length",
          ),
        )
      ).message,
    ).toEqual(expected);
  });
});

describe("finish reasons", () => {
  test.each([
    ["end_turn", "stop"],
    ["model_length", "length"],
    ["content_filter", "content_filter"],
    ["something_new", "other"],
  ])("%s is %s, and is kept", async (raw, mapped) => {
    expect(await read(completion({ content: "x" }, raw))).toMatchObject({
      finish_reason: mapped,
      raw_finish_reason: raw,
    });
  });

  test("a whole completion needs none", async () => {
    expect((await read(completion({ content: "x" }, null))).finish_reason).toBe("stop");
  });

  test("a call cut by length is not hidden by a closing stop", async () => {
    const cut = sse([chunk(piece(0, "a", "f", '{"x'), "length"), chunk({}, "stop")]);
    expect((await read(cut)).finish_reason).toBe("length");
  });
});

describe("usage", () => {
  const counts = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 12 };

  test.each([
    [{ usage: { ...counts, prompt_cache_hit_tokens: 8 } }, { ...counts, prompt_tokens_details: { cached_tokens: 8 } }],
    [{ x_groq: { usage: { ...counts, queue_time: 1 } } }, counts],
    [
      { usage: { ...counts, total_tokens: 20 } },
      { ...counts, completion_tokens: 10, total_tokens: 20, completion_tokens_details: { reasoning_tokens: 8 } },
    ],
    [{ usage: {} }, undefined],
  ])("%j is normalised", async (given, expected) => {
    expect((await read(sse([chunk({ content: "x" }, "stop", given)]))).usage).toEqual(expected);
  });
});

test("a server that answers a stream request with one completion is understood", async () => {
  const { provider } = await served([completion({ content: "whole" })]);
  expect((await complete(provider, "stream")).choices[0]?.message.content).toBe("whole");
});

test("only the first choice is read", async () => {
  const second = chunk({}, null, { choices: [{ index: 1, delta: { content: "b" } }] });
  expect((await read(sse([second, chunk({ content: "a" }, "stop")]))).message?.content).toBe("a");
});

test("the vendor's own tools are offered beside ours, and its repeated citations become sources", async () => {
  const citations = ["https://a.example"];
  const { provider, requests } = await served([
    sse([chunk({ content: "x" }, null, { citations }), chunk({}, "stop", { citations })]),
  ]);
  const { choices } = await complete(provider, "stream", HELLO, {
    tools: [{ type: "function", function: { name: "f" } }],
    providerOptions: { tools: [{ type: "browser_search" }] },
  });
  expect(requests[0]?.body.tools?.map((tool) => tool.type)).toEqual(["function", "browser_search"]);
  expect(choices[0]?.message.sources).toEqual([{ url: "https://a.example" }]);
});
