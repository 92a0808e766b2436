import { ListTasksRequest, SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { ClientFactory as LegacyFactory } from "a2a03/client";
import { expect, test, vi } from "vitest";
import { collect } from "../../src/runs.fixture.js";
import { loopback } from "../support/loopback.js";
import { asker, echo, listening, message } from "./server-calls.fixture.js";

const current = (text, fields) => SendMessageRequest.fromJSON({ message: message(text, fields) });
const legacy = (text, fields) => ({
  message: { ...message(text, fields), kind: "message", role: "user", parts: [{ kind: "text", text }] },
});

test("the 1.x client sends, streams, gets, lists, resubscribes and cancels, and nothing is logged", async () => {
  const logs = ["log", "info", "warn"].map((level) => vi.spyOn(console, level));
  const { url, printed } = await listening(asker);
  const client = await new ClientFactory().createFromUrl(url);
  const { id, status } = await client.sendMessage(current("x"));
  expect(status.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
  const events = await collect(client.sendMessageStream(current("red", { taskId: id })));
  expect(events.map(({ payload }) => payload.$case)).toEqual(["task", "artifactUpdate", "statusUpdate"]);
  expect((await client.getTask({ id })).artifacts[0].parts[0].content.value).toBe("red it is");

  const other = await client.sendMessage(current("y"));
  const following = client.resubscribeTask({ id: other.id });
  await following.next();
  await client.cancelTask({ id: other.id });
  expect((await collect(following)).at(-1).payload.value.status.state).toBe(TaskState.TASK_STATE_CANCELED);
  expect((await client.listTasks(ListTasksRequest.fromJSON({}))).tasks.map((task) => task.id)).toEqual([other.id, id]);
  await expect(client.getTask({ id: "none" })).rejects.toMatchObject({ reason: "TASK_NOT_FOUND" });
  expect([printed, ...logs].flatMap(({ mock }) => mock.calls)).toEqual([[`A2A server at ${url}`]]);
});

test("the 0.3 client sends, streams, gets, resubscribes, cancels and keeps push configs", async () => {
  const hook = await loopback(() => ({ body: {} }));
  const { url } = await listening(asker, { push: { allow: [hook.url] } });
  const client = await new LegacyFactory().createFromUrl(url);
  const { id, status } = await client.sendMessage(legacy("x"));
  expect(status.state).toBe("input-required");
  expect(await collect(client.sendMessageStream(legacy("red", { taskId: id })))).toMatchObject([
    { kind: "task" },
    { kind: "artifact-update" },
    { kind: "status-update", final: true, status: { state: "completed" } },
  ]);
  expect((await client.getTask({ id })).artifacts[0].parts).toEqual([{ kind: "text", text: "red it is" }]);

  const other = await client.sendMessage(legacy("y"));
  const config = await client.setTaskPushNotificationConfig({
    taskId: other.id,
    pushNotificationConfig: { url: hook.url },
  });
  expect(await client.getTaskPushNotificationConfig({ id: other.id })).toEqual(config);
  const following = client.resubscribeTask({ id: other.id });
  await following.next();
  await client.cancelTask({ id: other.id });
  expect(await collect(following)).toMatchObject([{ final: true, status: { state: "canceled" } }]);
  expect((await hook.request(0)).body.status.state).toBe("canceled");
});

test("both clients read a card that asks for a token, and get in with it", async () => {
  const { url } = await listening(echo, { token: "dummy" });
  const options = { serviceParameters: { authorization: "Bearer dummy" } };
  const [newer, older] = [await new ClientFactory().createFromUrl(url), await new LegacyFactory().createFromUrl(url)];
  expect((await newer.sendMessage(current("x"), options)).status.state).toBe(TaskState.TASK_STATE_COMPLETED);
  expect((await older.sendMessage(legacy("x"), options)).status.state).toBe("completed");
  await expect(newer.sendMessage(current("x"))).rejects.toThrow();
});
