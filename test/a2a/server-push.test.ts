import { expect, test } from "vitest";
import { gate } from "../../src/runs.fixture.js";
import { loopback } from "../support/loopback.js";
import { asker, echo, message, mounted, stateOf } from "./server-calls.fixture.js";

const receiver = () => loopback(() => ({ body: {} }));

test("a webhook gets each status and the whole answer, in order, with its credentials", async () => {
  const hook = await receiver();
  const authentication = { scheme: "Bearer", credentials: "dummy" };
  const taskPushNotificationConfig = { url: `${hook.url}/in/1`, token: "dummy-token", authentication };
  await mounted(echo, { push: { allow: [`${hook.url}/in`] } }).say("x", {}, { taskPushNotificationConfig });
  expect((await hook.request(2)).headers).toMatchObject({
    "content-type": "application/a2a+json",
    authorization: "Bearer dummy",
    "x-a2a-notification-token": "dummy-token",
  });
  expect(hook.requests.map(({ body }) => body)).toMatchObject([
    { statusUpdate: { status: { state: "TASK_STATE_WORKING" } } },
    { artifactUpdate: { artifact: { parts: [{ text: "x!" }] } } },
    { statusUpdate: { status: { state: "TASK_STATE_COMPLETED" } } },
  ]);
});

test("a webhook of protocol 0.3 gets the task in that protocol", async () => {
  const hook = await receiver();
  const params = {
    message: { kind: "message", messageId: "m", role: "user", parts: [{ kind: "text", text: "x" }] },
    configuration: { pushNotificationConfig: { url: hook.url } },
  };
  await mounted(echo, { push: { allow: [hook.url] } }).post({ method: "message/send", params }, { "a2a-version": "" });
  expect((await hook.request(1)).body).toMatchObject({ kind: "task", status: { state: "completed" } });
});

test("configs are created, read, listed and deleted, and a deleted one hears no more", async () => {
  const hook = await receiver();
  const { say, result, codeOf } = mounted(asker, { push: { allow: (url) => url.origin === hook.url } });
  const { id: taskId } = await say("x");
  const create = (path) => result("CreateTaskPushNotificationConfig", { taskId, url: hook.url + path });
  const [gone, kept] = [await create("/gone"), await create("/kept")];
  expect(await result("GetTaskPushNotificationConfig", { taskId, id: gone.id })).toEqual(gone);
  for (const _ of [1, 2]) await result("DeleteTaskPushNotificationConfig", { taskId, id: gone.id });
  expect(await codeOf("GetTaskPushNotificationConfig", { taskId, id: gone.id })).toBe(-32001);
  expect((await result("ListTaskPushNotificationConfigs", { taskId })).configs).toEqual([kept]);
  await say("red", { taskId });
  await hook.request(2);
  expect(hook.requests.map(({ path }) => path)).toEqual(["/kept", "/kept", "/kept"]);
});

test("an address that is not allowed is refused before the task starts", async () => {
  const [hook, other] = [await receiver(), await receiver()];
  const { codeOf, result } = mounted(echo, { push: { allow: [`${hook.url}/in`] } });
  const paths = ["/inner", "/in/../out", "/in/..%2Fout"].map((path) => hook.url + path);
  for (const url of [...paths, `${other.url}/in`, `${hook.url.replace("//", "//a:b@")}/in`, "in", undefined]) {
    const configuration = { taskPushNotificationConfig: { url } };
    expect(await codeOf("SendMessage", { message: message("x"), configuration })).toBe(-32602);
  }
  expect([(await result("ListTasks", {})).totalSize, hook.requests, other.requests]).toEqual([0, [], []]);
});

test("a redirect is reported and not followed, and does not fail the task", async () => {
  const other = await receiver();
  const hook = await loopback(() => ({ status: 307, headers: { location: other.url }, body: {} }));
  const heard = gate();
  const { say } = mounted(echo, { push: { allow: [hook.url] }, onError: heard.open });
  const task = await say("x", {}, { taskPushNotificationConfig: { url: hook.url } });
  expect([stateOf(task), (await heard).message, other.requests]).toEqual([
    "COMPLETED",
    expect.stringContaining("307"),
    [],
  ]);
});
