import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { IMPORTS, launch, project, spineagent } from "./command.fixture.js";

const env = { OPENAI_API_KEY: "dummy-key" };

type Reply = (response: ServerResponse) => void;

/** An endpoint that gives these replies in order, with the flags that lead to it. */
async function endpoint(...replies: Reply[]) {
  const requests: unknown[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, body: await json(request) });
    replies.shift()?.(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/v1`;
  return { requests, url, flags: ["--provider", "openai:small:7b", "--base-url", url] };
}

const chunk = (delta: object, finish_reason: string | null = null) =>
  `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", model: "small:7b", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const begin = (response: ServerResponse) => response.writeHead(200, { "content-type": "text/event-stream" });
const streams =
  (finishReason: string, ...deltas: object[]): Reply =>
  (response) =>
    begin(response).end(`${deltas.map((delta) => chunk(delta)).join("")}${chunk({}, finishReason)}data: [DONE]\n\n`);

test("a provider with tools runs a tool loop over HTTP", async () => {
  const call = { index: 0, id: "call_1", type: "function", function: { name: "calc", arguments: '{"input":"6*7"}' } };
  const { flags, requests } = await endpoint(
    streams("tool_calls", { tool_calls: [call] }),
    streams("stop", { content: "It is " }, { content: "42." }),
  );
  const ending = await spineagent(["run", "Six sevens?", ...flags, "--tool", "calc"], { env });
  expect(ending).toMatchObject({ code: 0, stdout: "It is 42.\n" });
  expect(requests).toMatchObject([
    {
      url: "/v1/chat/completions",
      authorization: undefined,
      body: { model: "small:7b", stream: true, tools: [{ function: { name: "calc" } }] },
    },
    { body: { messages: [{ content: "Six sevens?" }, { role: "assistant" }, { role: "tool", content: "42" }] } },
  ]);
});

test("an agent from a file keeps its instructions on the new model", async () => {
  const { flags, requests } = await endpoint(streams("stop", { content: "Oui." }));
  const module = 'export default new LlmAgent("a", new ScriptedProvider([]), { instructions: "Speak French." })';
  const cwd = project({ "m.mts": IMPORTS + module });
  const ending = await spineagent(["run", "Yes?", "--agent", "m.mts", ...flags], { cwd, env });
  expect(ending).toMatchObject({ code: 0, stdout: "Oui.\n" });
  expect(requests).toMatchObject([{ body: { messages: [{ content: "Speak French." }, { content: "Yes?" }] } }]);
});

test("a server that wants a key is a failure that says how to send one", async () => {
  const { flags } = await endpoint((response) =>
    response.writeHead(401, { "content-type": "application/json" }).end('{"error":{"message":"Wrong key."}}'),
  );
  const ending = await spineagent(["run", "hi", ...flags], { env });
  expect(ending).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/error \(auth\): .*set OPENAI_BASE_URL/s),
  });
});

test("OPENAI_BASE_URL is sent the key", async () => {
  const { url, requests } = await endpoint(streams("stop", { content: "Hello." }));
  const ending = await spineagent(["run", "hi", "--provider", "openai:m"], { env: { ...env, OPENAI_BASE_URL: url } });
  expect(ending).toMatchObject({ code: 0, stdout: "Hello.\n" });
  expect(requests).toMatchObject([{ authorization: "Bearer dummy-key" }]);
});

test("a provider with no model is bad usage", async () => {
  const { flags } = await endpoint();
  const ending = await spineagent(["run", "hi", ...flags, "--provider", "openai"], { env });
  expect(ending).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("model") });
});

test.skipIf(process.platform === "win32")("SIGINT during a stream keeps the text so far", async () => {
  const { flags } = await endpoint((response) => begin(response).write(chunk({ content: "So far" })));
  const { child, printed, ended } = launch(["run", "hi", ...flags], { env });
  await printed("stdout", "So far");
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stdout: "So far\n" });
});
