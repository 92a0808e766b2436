import { expect, test } from "vitest";
import { FunctionCallingAgent, LlmAgent, MockProvider, ScriptedProvider, SpineError } from "../index.js";
import { calls, failureOf, tool } from "../runs.fixture.js";

const user = (content) => ({ role: "user", content });
const call = (id) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name: "t", arguments: "{}" } }],
});
const result = (id) => ({ role: "tool", tool_call_id: id, content: "ok" });
const mock = async (messages, options = {}) => (await new MockProvider().chat(messages, options)).choices[0].message;

test("the mock answers with a hash of the whole conversation and the last user text", async () => {
  const { content } = await mock([user("a"), user("hi")]);
  expect(content).toMatch(/^\[mock:[0-9a-f]{12}\] hi$/);
  expect((await mock([user("a"), user("hi")])).content).toBe(content);
  expect((await mock([user("b"), user("hi")])).content).not.toBe(content);
  expect((await new LlmAgent("x", new MockProvider()).step("hi", { history: [user("a")] })).output).toBe(content);
});

test("the mock never invents a tool call", async () => {
  const tools = [{ type: "function", function: { name: "t" } }];
  expect(await mock([user("call t")], { tools, toolChoice: "required" })).not.toHaveProperty("tool_calls");
});

test.each([
  [[user("a"), call("1")], "has no result"],
  [[user("a"), call("1"), user("b"), result("1")], "has no result"],
  [[user("a"), result("1")], "no such call"],
  [[user("a"), call("1"), result("1"), result("1")], "no such call"],
  [[user("a"), call("1"), result("1"), call("1"), result("1")], "used twice"],
  [[user("a"), call(""), result("")], "has no id"],
  [[{ role: "robot", content: "" }], "needs a role"],
  [[], "at least one message"],
])("both refuse what real providers refuse (%#)", async (messages, fault) => {
  for (const provider of [new MockProvider(), new ScriptedProvider(() => "hi")]) {
    expect(await failureOf(provider.chat(messages))).toMatchObject({
      code: "invalid_request",
      message: expect.stringContaining(fault),
    });
  }
});

test("an array that its owner edits in place is read afresh", async () => {
  const messages = [user("a"), call("1"), result("1"), user("b")];
  await mock(messages);
  messages[2] = user("c");
  await expect(mock(messages)).rejects.toThrow("has no result");
});

test("each message of an agent's conversation is read once, however many turns follow", async () => {
  const readsIn = async (turns) => {
    let reads = 0;
    const history = [
      Object.defineProperty({ role: "user" }, "content", { get: () => `${++reads && "x"}`, enumerable: true }),
    ];
    const provider = new ScriptedProvider((messages) => (messages.length < 2 * turns ? calls("t") : "done"));
    await new FunctionCallingAgent("a", provider, [tool("t")]).step("go", { history });
    return reads;
  };
  expect(await readsIn(40)).toBe(await readsIn(2));
});

test("a script that runs out is an error", async () => {
  const provider = new ScriptedProvider(["one"]);
  await provider.chat([user("a")]);
  expect((await failureOf(provider.chat([user("b")]))).code).toBe("script_exhausted");
  expect(provider.requests.map(({ messages }) => messages)).toEqual([[user("a")], [user("b")]]);
});

test("a script can fail a call, and a misspelt reply is refused", async () => {
  const failing = new LlmAgent(
    "a",
    new ScriptedProvider([new SpineError("rate_limited", "Slow down.", { retryable: true })]),
  );
  expect(await failureOf(failing.step("go"))).toMatchObject({ code: "rate_limited", retryable: true });
  await expect(new ScriptedProvider([{ tool_calls: [] }]).chat([user("a")])).rejects.toThrow("toolCalls");
});

test("a kept request does not change with the array that was sent", async () => {
  const provider = new ScriptedProvider(() => "hi");
  const messages = [user("a")];
  await provider.chat(messages);
  messages[0] = user("b");
  expect(provider.requests[0].messages).toEqual([user("a")]);
});
