import { expect, test } from "vitest";
import { FunctionAgent } from "../../src/index.js";
import { answerOf, asker, echo, message, mounted } from "./server-calls.fixture.js";

test("of two replies at once, the second does not answer the next pause", async () => {
  const agent = new FunctionAgent("twice", async (_task, run) => [await run.ask("a", "A?"), await run.ask("b", "B?")]);
  const { say, get, codeOf } = mounted(agent);
  const { id } = await say("x");
  const reply = () => codeOf("SendMessage", { message: message("yes", { taskId: id }) });
  expect(await Promise.all([reply(), reply()])).toEqual([undefined, -32004]);
  expect((await get(id)).status.message.parts[0].text).toBe("B?");
});

test("an answer keeps the data beside its text", async () => {
  const { say } = mounted(asker);
  const { id } = await say("x");
  expect(answerOf(await say("", { taskId: id, parts: [{ text: "see" }, { data: [1] }] }))).toBe("see\n[1] it is");
});

test.each([[[{ raw: "aGk=", mediaType: "image/png" }]], [[{ data: { decisions: {} } }]]])(
  "the reply %j changes nothing",
  async (parts) => {
    const { say, get, codeOf } = mounted(asker);
    const task = await say("x");
    expect(await codeOf("SendMessage", { message: message("", { taskId: task.id, parts }) })).toBe(-32602);
    expect(await get(task.id)).toEqual(task);
  },
);

const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);

test.each([
  ["100 levels", { metadata: nested(98) }, undefined],
  ["101 levels", { metadata: nested(99) }, -32602],
  ["two contents", { parts: [{ text: "a", data: {} }] }, -32602],
  ["no content", { parts: [{}] }, -32602],
  ["a number for text", { parts: [{ text: 5 }] }, -32602],
  ["a number for metadata", { metadata: 5 }, -32602],
  ["a list for a part's metadata", { parts: [{ text: "a", metadata: [] }] }, -32602],
])("a message with %s", async (_what, fields, code) => {
  expect(await mounted(echo).codeOf("SendMessage", { message: message("x", fields) })).toBe(code);
});

test("null is data", async () => {
  const task = await mounted(echo).say("", { parts: [{ data: null }] });
  expect([answerOf(task), task.history[0].parts]).toEqual(["null!", [{ data: null }]]);
});

test.each([
  ["SendMessage", 1],
  ["SendStreamingMessage", 1],
  ["Nothing", 0],
])("%s as a notification gets no body", async (method, tasks) => {
  const { post, result } = mounted(echo);
  const response = await post({ id: undefined, method, params: { message: message("x") } });
  expect([response.status, await response.text()]).toEqual([204, ""]);
  expect((await result("ListTasks", {})).tasks).toHaveLength(tasks);
});

test("a closed handler answers 503", async () => {
  const { post, close } = mounted(echo);
  await close();
  expect((await post({ method: "ListTasks" })).status).toBe(503);
});
