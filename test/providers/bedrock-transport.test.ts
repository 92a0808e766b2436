// The replies here are written from the SDK's types, not recorded.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { constants, createServer } from "node:http2";
import type { AddressInfo, Socket } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BedrockConverseProvider } from "../../src/llm/bedrock/index.js";
import { isSigned } from "../support/bedrock-rules.js";
import {
  CLAUDE,
  CREDENTIALS,
  eventStream,
  framesOf,
  isolateAws,
  OK,
  providerAt,
  served,
} from "../support/bedrock-wire.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback, type Received, type Served } from "../support/loopback.js";

type Request = Omit<Received<unknown>, "closedEarly">;

/** A server that speaks only cleartext HTTP/2. */
async function http2Server(respond: (request: Request) => Served) {
  const requests: Request[] = [];
  const sockets = new Set<Socket>();
  const server = createServer();
  server.on("connection", (socket: Socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  server.on("stream", async (stream, headers) => {
    stream.on("error", () => {});
    const body = await json(stream.iterator({ destroyOnReturn: false }));
    const request = { method: "POST", path: headers[":path"] ?? "", headers, body };
    requests.push(request);
    const { headers: head, body: whole, bodyBase64, ending } = respond(request);
    const bytes = Buffer.from(bodyBase64 ?? JSON.stringify(whole) ?? "", bodyBase64 ? "base64" : "utf8");
    const end = () => (ending === "reset" ? stream.close(constants.NGHTTP2_INTERNAL_ERROR) : ending || stream.end());
    if (bytes.length === 0) return void end();
    stream.respond({ ":status": 200, ...head });
    stream.write(bytes, end);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const allClosed = () => vi.waitFor(() => expect(sockets.size).toBe(0), { timeout: 20_000 });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, allClosed };
}

const PATHS = {
  /** An address in the profile is known only to the SDK, so the client is the very one that reaches Bedrock. */
  "as in production"(url: string) {
    const file = join(isolateAws(), "config");
    writeFileSync(file, `[default]\nendpoint_url = ${url}\n`);
    vi.stubEnv("AWS_CONFIG_FILE", file);
    return new BedrockConverseProvider({ model: CLAUDE, region: "us-east-1", credentials: CREDENTIALS, maxRetries: 0 });
  },
  "at a baseUrl"(url: string) {
    isolateAws();
    return providerAt(url);
  },
};
const START = framesOf([{ text: "Hello there" }]).slice(0, 2);

describe.each(Object.entries(PATHS))("HTTP/2 %s", (_path, at) => {
  test("each request is signed and arrives once, and no connection is left open", async () => {
    const { url, requests, allClosed } = await http2Server(OK);
    const provider = at(url);
    const replies = await Promise.all(MODES.map((mode) => complete(provider, mode)));
    replies.push(await provider.chat(HELLO));
    expect(replies.map(({ choices }) => choices[0]?.message.content)).toEqual(["ok", "ok", "ok"]);
    expect(requests.map(isSigned)).toEqual([true, true, true]);
    await allClosed();
  });

  test("leaving a stream closes its socket", async () => {
    const { url, allClosed } = await http2Server(() => eventStream(START, "hang"));
    for await (const _chunk of at(url).stream(HELLO)) break;
    await allClosed();
  });

  test("an abort in a stream is cancelled, and closes the socket", async () => {
    const { url, allClosed } = await http2Server(() => eventStream(START, "hang"));
    const controller = new AbortController();
    const read = async () => {
      for await (const _chunk of at(url).stream(HELLO, { signal: controller.signal })) controller.abort();
    };
    expect((await failureOf(read())).code).toBe("cancelled");
    await allClosed();
  });

  test("an abort before the reply is cancelled, and closes the socket", async () => {
    const controller = new AbortController();
    const { url, allClosed } = await http2Server(() => {
      controller.abort();
      return { ending: "hang" };
    });
    expect((await failureOf(at(url).chat(HELLO, { signal: controller.signal }))).code).toBe("cancelled");
    await allClosed();
  });

  test.each([
    ["chat", { ending: "reset" }, "unavailable"],
    ["stream", eventStream(START, "reset"), "stream_interrupted"],
    ["stream", eventStream(START), "stream_interrupted"],
  ] as const)("a %s that is cut off fails, and is not sent again", async (mode, response, code) => {
    const { url, requests } = await http2Server(() => response);
    expect(await failureOf(complete(at(url), mode))).toMatchObject({ code, retryable: true });
    expect(requests).toHaveLength(1);
  });
});

test("an HTTP/1 connection that drops is not taken for HTTP/2", async () => {
  const { provider, requests } = await served((request, index) => (index ? OK(request) : { ending: "reset" }));
  expect((await failureOf(provider.chat(HELLO))).code).toBe("unavailable");
  expect(requests).toHaveLength(1);
  expect((await provider.chat(HELLO)).choices[0]?.message.content).toBe("ok");
});

test("a process ends by itself once its calls over either protocol have", async () => {
  isolateAws();
  const urls = [(await loopback(OK)).url, (await http2Server(OK)).url];
  const program = `
    import { BedrockConverseProvider } from "${new URL("../../src/llm/bedrock/index.ts", import.meta.url)}";
    for (const baseUrl of ${JSON.stringify(urls)}) {
      const options = { model: "m", baseUrl, credentials: ${JSON.stringify(CREDENTIALS)}, maxRetries: 0 };
      const { choices } = await new BedrockConverseProvider(options).chat(${JSON.stringify(HELLO)});
      console.log(choices[0].message.content);
    }`;
  const { stdout } = await promisify(execFile)(process.execPath, [
    "--import=tsx",
    "--input-type=module",
    "-e",
    program,
  ]);
  expect(stdout).toBe("ok\nok\n");
});
