import { inspect } from "node:util";
import { expect, test } from "vitest";
import { FunctionAgent, isSpineError, SpineError } from "../index.js";
import { failureOf } from "../runs.fixture.js";

const throwing = (thrown) =>
  new FunctionAgent("a", () => {
    throw thrown;
  });

test("a thrown error becomes agent_failed, with its cause and the work so far", async () => {
  const cause = new RangeError("boom");
  const error = await failureOf(throwing(cause).step("go"));
  expect(error).toMatchObject({ code: "agent_failed", message: "boom", retryable: false, context: { agent: "a" } });
  expect(error.cause).toBe(cause);
  expect(error.result).toMatchObject({ status: "failed", ok: false, messages: [{ role: "user", content: "go" }] });
});

test.each([
  ["text", "text"],
  [undefined, "Failed with no message."],
  [new Error(""), "Error"],
  [{ reason: 1 }, '{"reason":1}'],
  [{ big: 1n }, "Failed with a value that cannot be shown."],
])("throwing %o gives a message", async (thrown, message) => {
  expect((await failureOf(throwing(thrown).step("go"))).message).toBe(message);
});

test("one error object thrown in two runs does not carry one run's result to the other", async () => {
  const agent = throwing(new SpineError("mine", "shared", { retryable: true }));
  const [first, second] = await Promise.all([failureOf(agent.step("one")), failureOf(agent.step("two"))]);
  expect([first.result.messages[0].content, second.result.messages[0].content]).toEqual(["one", "two"]);
  expect(first).toMatchObject({ code: "mine", retryable: true });
});

test("logging an error does not print the conversation", async () => {
  const error = await failureOf(throwing(new Error("boom")).step("my private task"));
  expect(inspect(error, { depth: 9 }) + JSON.stringify(error)).not.toContain("private");
});

test("isSpineError goes by the shared symbol", () => {
  expect(isSpineError({ [Symbol.for("spineagent.error")]: true })).toBe(true);
  expect([new Error("x"), null, "x"].map(isSpineError)).toEqual([false, false, false]);
});

test("a context that JSON cannot hold does not hide its error", async () => {
  const error = await failureOf(throwing(new SpineError("mine", "boom", { context: { n: 1n } })).step("go"));
  expect(error).toMatchObject({ code: "mine", result: { status: "failed" } });
});
