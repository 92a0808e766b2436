import { expect, test } from "vitest";
import { FunctionAgent } from "../../src/index.js";
import { a2aHandler } from "../../src/protocol/a2a/transport/server/index.js";
import { answerOf, asker, echo, message, mounted, stateOf } from "./server-calls.fixture.js";

const CARD = "http://127.0.0.1/agents/x/.well-known/agent-card.json";
const sending = (fields) => ({ method: "SendMessage", params: { message: message("x", fields) } });
const withPart = (part) => sending({ parts: [part] });
const listing = (params) => ({ method: "ListTasks", params });

test.each([
  ["a body that is not JSON", "{", -32700],
  ["a batch", "[]", -32600],
  ["another JSON-RPC", { jsonrpc: "1.0", method: "GetTask" }, -32600],
  ["no method", {}, -32600],
  ["an object for an id", { id: {}, method: "GetTask" }, -32600],
  ["an unknown method", { method: "Nothing" }, -32601],
  ["a method of 0.3", { method: "tasks/get", params: { id: "x" } }, -32601],
  ["params that are a list", { method: "GetTask", params: [] }, -32602],
  ["no message", { method: "SendMessage", params: {} }, -32602],
  ["no message id", sending({ messageId: "" }), -32602],
  ["no role", sending({ role: undefined }), -32602],
  ["no parts", sending({ parts: [] }), -32602],
  ["an empty part", withPart({}), -32602],
  ["a null part", withPart(null), -32602],
  ["no task id", { method: "GetTask", params: {} }, -32602],
  ["a negative historyLength", { method: "GetTask", params: { id: "x", historyLength: -1 } }, -32602],
  ["a page of none", listing({ pageSize: 0 }), -32602],
  ["a page of 101", listing({ pageSize: 101 }), -32602],
  ["an invented page token", listing({ pageToken: "x" }), -32602],
  ["an invented state", listing({ status: "DONE" }), -32602],
  ["an invented time", listing({ statusTimestampAfter: "1" }), -32602],
  ["getting an unknown task", { method: "GetTask", params: { id: "x" } }, -32001],
  ["cancelling an unknown task", { method: "CancelTask", params: { id: "x" } }, -32001],
  ["following an unknown task", { method: "SubscribeToTask", params: { id: "x" } }, -32001],
  ["a message to an unknown task", sending({ taskId: "x" }), -32001],
  ["a stream to an unknown task", { ...sending({ taskId: "x" }), method: "SendStreamingMessage" }, -32001],
  ["creating a push config", { method: "CreateTaskPushNotificationConfig", params: { taskId: "x" } }, -32003],
  ["getting a push config", { method: "GetTaskPushNotificationConfig", params: { taskId: "x" } }, -32003],
  ["listing push configs", { method: "ListTaskPushNotificationConfigs", params: { taskId: "x" } }, -32003],
  ["deleting a push config", { method: "DeleteTaskPushNotificationConfig", params: { taskId: "x" } }, -32003],
  ["the extended card", { method: "GetExtendedAgentCard" }, -32004],
  ["a file that is no image", withPart({ raw: "AA==", mediaType: "application/pdf" }), -32005],
  ["text of an unknown type", withPart({ text: "x", mediaType: "application/x-other" }), -32005],
])("%s is refused, as plain JSON with ErrorInfo", async (_what, body, code) => {
  const response = await mounted(echo).post(body);
  expect([response.status, response.headers.get("content-type")]).toEqual([200, "application/json"]);
  const info = { "@type": "type.googleapis.com/google.rpc.ErrorInfo", domain: "a2a-protocol.org" };
  expect(await response.json()).toEqual({
    jsonrpc: "2.0",
    id: typeof body === "string" || body.id ? null : 7,
    error: { code, message: expect.any(String), data: [{ ...info, reason: expect.stringMatching(/^[A-Z_]+$/) }] },
  });
});

test.each([
  [{ "content-type": "text/plain" }, -32005],
  [{ "content-type": "application/json; charset=utf-8" }, undefined],
  [{ "a2a-version": "2.0" }, -32009],
  [{ "a2a-version": "1.0.3" }, undefined],
  [{ "a2a-version": "" }, -32601],
])("a call in 1.0 with the headers %j has the error %s", async (headers, code) => {
  expect((await (await mounted(echo).post(sending({}), headers)).json()).error?.code).toBe(code);
});

test("a malformed call in 0.3 does not show the exception that it caused", async () => {
  const response = await mounted(echo).post({ method: "message/send", params: {} }, { "a2a-version": "" });
  expect((await response.json()).error).toEqual({ code: -32602, message: expect.stringContaining("shape") });
});

test("a task has one artifact, its history, usage and a timestamp in UTC", async () => {
  const task = await mounted(echo).say("hi", { messageId: "m", contextId: "c" });
  expect(task).toEqual({
    id: expect.any(String),
    contextId: "c",
    status: { state: "TASK_STATE_COMPLETED", timestamp: expect.stringMatching(/^[\d-]{10}T[\d:]{8}\.\d{3}Z$/) },
    artifacts: [{ artifactId: "answer", parts: [{ text: "hi!" }] }],
    history: [message("hi", { messageId: "m", contextId: "c", taskId: task.id })],
    metadata: { usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 } },
  });
});

test("an empty text is a task like any other", async () => {
  expect(answerOf(await mounted(echo).say(""))).toBe("!");
});

test.each([[{ a: 1 }], [[1]], [0], [null]])("the value %j is a data part beside its text", async (value) => {
  const { artifacts } = await mounted(new FunctionAgent("value", () => value)).say("x");
  expect(artifacts[0].parts).toEqual([{ text: JSON.stringify(value) }, { data: value }]);
});

test("data and images reach the agent", async () => {
  const parts = [{ data: { a: 1 } }, { raw: "AA==", mediaType: "image/png" }];
  const { artifacts } = await mounted(new FunctionAgent("see", (_task, run) => run.input)).say("", { parts });
  expect(artifacts[0].parts[1].data).toEqual([
    { type: "text", text: '{"a":1}' },
    { type: "image_url", image_url: { url: "data:image/png;base64,AA==" } },
  ]);
});

test("a task that has ended takes no message, cancellation or subscriber", async () => {
  const { say, codeOf } = mounted(echo);
  const { id } = await say("x");
  expect([
    await codeOf("SendMessage", { message: message("y", { taskId: id }) }),
    await codeOf("CancelTask", { id }),
    await codeOf("SubscribeToTask", { id }),
  ]).toEqual([-32004, -32002, -32004]);
});

test("a message takes its task's context, and may name no other", async () => {
  const { say, codeOf } = mounted(asker);
  const { id: taskId, contextId } = await say("x");
  expect(await codeOf("SendMessage", { message: message("red", { taskId, contextId: "other" }) })).toBe(-32602);
  expect((await say("red", { taskId })).history.at(-1)).toMatchObject({ contextId, parts: [{ text: "red" }] });
});

test("historyLength gives the latest messages, or none", async () => {
  const { say, result } = mounted(asker);
  const { id } = await say("x");
  expect(await say("red", { taskId: id }, { historyLength: 0 })).not.toHaveProperty("history");
  const texts = async (historyLength) =>
    (await result("GetTask", { id, historyLength })).history?.map(({ parts }) => parts[0].text);
  expect([await texts(undefined), await texts(1), await texts(0)]).toEqual([
    ["x", "Which colour?", "red"],
    ["red"],
    undefined,
  ]);
});

test("tasks are listed by their latest change, in pages that a new task does not shift", async () => {
  const { say, result } = mounted(asker);
  const [a, b, c] = [await say("a"), await say("b"), await say("c", { contextId: "own" })];
  await say("red", { taskId: a.id });
  const ids = async (params) => (await result("ListTasks", params)).tasks.map(({ id }) => id);

  const first = await result("ListTasks", { pageSize: 2 });
  expect(first).toMatchObject({ tasks: [{ id: a.id }, { id: c.id }], pageSize: 2, totalSize: 3 });
  expect(first.tasks[0]).not.toHaveProperty("artifacts");
  await say("d");
  expect(await result("ListTasks", { pageToken: first.nextPageToken })).toMatchObject({
    tasks: [{ id: b.id }],
    nextPageToken: "",
  });
  expect(await ids({ contextId: "own" })).toEqual([c.id]);
  expect(await ids({ statusTimestampAfter: "2999-01-01T00:00:00Z" })).toEqual([]);
  expect(await ids({ statusTimestampAfter: b.status.timestamp })).toContain(b.id);
  const { tasks } = await result("ListTasks", { status: "TASK_STATE_COMPLETED", includeArtifacts: true });
  expect(tasks.map((task) => [stateOf(task), answerOf(task)])).toEqual([["COMPLETED", "red it is"]]);
});

test("the card needs no token, says that calls do, and names the path that it is mounted at", async () => {
  const { fetch, post } = mounted(echo, { token: "dummy", card: { version: "2.1.0" } });
  const card = await (await fetch(new Request(CARD, { headers: { "a2a-version": "1.0" } }))).json();
  const url = "http://127.0.0.1/agents/x/";
  expect(card).toMatchObject({
    name: "echo",
    description: "Repeats.",
    version: "2.1.0",
    capabilities: { streaming: true, pushNotifications: false },
    supportedInterfaces: ["1.0", "0.3"].map((protocolVersion) => ({ url, protocolVersion })),
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  });
  expect(card).not.toHaveProperty("url");
  expect((await post(sending({}))).status).toBe(401);
});

test("the card can be cached and revalidated", async () => {
  const { fetch } = mounted(echo);
  const { headers } = await fetch(new Request(CARD));
  expect([headers.get("cache-control"), headers.has("last-modified")]).toEqual(["max-age=300", true]);
  expect((await fetch(new Request(CARD, { headers: { "if-none-match": headers.get("etag") } }))).status).toBe(304);
});

test("the public url is on the card and is an allowed Host; other hosts, origins and sizes are refused", async () => {
  const { fetch, post } = mounted(echo, { url: "https://agents.test/x/", maxBodyBytes: 500 });
  const card = await fetch(new Request(CARD, { headers: { host: "agents.test" } }));
  expect((await card.json()).url).toBe("https://agents.test/x/");
  const refused = [post("{}", { host: "other.test" }), post("{}", { origin: "null" }), post(" ".repeat(501))];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([403, 403, 413]);
});

test.each([
  [{ url: "agents.test" }, "url must be"],
  [{ push: true }, "push needs allow"],
  [{ push: { allow: ["hooks.test"] } }, "push needs allow"],
  [{ store: "sqlite:x" }, "must be a RunStore"],
  [{ description: "x" }, "card.description"],
  [{ maxTasks: 0 }, "maxTasks"],
])("the options %j are refused at once", (options, reason) => {
  expect(() => a2aHandler(echo, options)).toThrow(reason);
});
