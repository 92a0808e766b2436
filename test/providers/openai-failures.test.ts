import { getEventListeners } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { EchoTool, FunctionCallingAgent, LlmAgent, type RunEvent } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { type Served, sse } from "../support/loopback.js";
import { chunk, completion, refusal, served, streamOf, wireCall } from "../support/openai-wire.js";

const page = (status: number): Served => ({
  status,
  headers: { "content-type": "text/html" },
  bodyText: "<!DOCTYPE html><html><title>Sign in</title></html>",
});
const BUSY = refusal(503, "Busy", {}, { "retry-after": "0" });
const STARTED = [chunk({ content: "Hel" })];

describe.each(MODES)("%s", (mode) => {
  test.each<[string, Served, string, boolean, string]>([
    ["a bad key", refusal(401, "Incorrect API key"), "auth", false, "Check apiKey"],
    ["an unknown model", refusal(404, "No such model"), "not_found", false, "No such model"],
    ["a rate limit", refusal(429, "Slow down"), "rate_limited", true, "Slow down"],
    ["no credit", refusal(429, "Quota", { code: "insufficient_quota" }), "rate_limited", false, "Add credit"],
    ["an overflow", refusal(400, "Long", { code: "context_length_exceeded" }), "context_overflow", false, "Shorten"],
    ["a bare error body", { status: 400, body: { message: "Prompt too long" } }, "context_overflow", false, "too long"],
    [
      "an error in an array",
      { status: 400, body: [{ error: { message: "API key not valid" } }] },
      "auth",
      false,
      "key",
    ],
    ["a gateway's error page", page(502), "unavailable", true, "Sign in"],
    ["a page with status 200", page(200), "bad_response", false, "Sign in"],
    ["plain text", { headers: { "content-type": "text/plain" }, bodyText: "hi" }, "bad_response", false, "baseUrl"],
    ["broken JSON", { bodyText: "{" }, "bad_response", false, "baseUrl"],
    ["JSON with no choices", { body: { ok: true } }, "bad_response", false, "no choices"],
    ["an error with status 200", { body: { error: { code: 429, message: "Later" } } }, "rate_limited", true, "Later"],
    ["a dropped connection", { ending: "reset" }, "unavailable", true, "network"],
  ])("%s", async (_label, response, code, retryable, words) => {
    const error = await failureOf(complete((await served([response])).provider, mode));
    expect(error).toMatchObject({ code, retryable, message: expect.stringContaining(words) });
  });

  test("a retryable failure is tried twice more by default, and the SDK adds none", async () => {
    const { provider, requests } = await served(() => BUSY, { maxRetries: undefined });
    expect((await failureOf(complete(provider, mode))).code).toBe("unavailable");
    expect(requests).toHaveLength(3);
  });

  test("a call's maxRetries wins, and the server's delay is reported", async () => {
    const { provider, requests } = await served([refusal(429, "Wait", {}, { "retry-after": "7" })], { maxRetries: 5 });
    const error = await failureOf(complete(provider, mode, HELLO, { maxRetries: 0 }));
    expect(error.context).toMatchObject({ provider: "openai", model: "test-model", status: 429, retryAfterMs: 7000 });
    expect(requests).toHaveLength(1);
  });

  test("an aborted signal sends nothing", async () => {
    const { provider, requests } = await served([]);
    const error = await failureOf(complete(provider, mode, HELLO, { signal: AbortSignal.abort() }));
    expect([error.code, requests]).toEqual(["cancelled", []]);
  });

  test("aborting before the reply closes the socket", async () => {
    const { provider, request } = await served([{ ending: "hang" }]);
    const controller = new AbortController();
    const failure = failureOf(complete(provider, mode, HELLO, { signal: controller.signal }));
    const { closedEarly } = await request(0);
    controller.abort();
    expect([(await failure).code, await closedEarly]).toEqual(["cancelled", true]);
  });

  test("a silent server times out", async () => {
    const { provider } = await served([{ ending: "hang" }], { timeoutMs: 1 });
    const error = await failureOf(complete(provider, mode));
    expect(error).toMatchObject({
      code: "unavailable",
      retryable: true,
      message: expect.stringContaining("timeoutMs"),
    });
  });

  test("no listener stays on the signal after a failure, a retry and a success", async () => {
    const { provider } = await served([BUSY, completion({ content: "ok" })], { maxRetries: 1 });
    const { signal } = new AbortController();
    await complete(provider, mode, HELLO, { signal });
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("a request that cannot be written is not retried", async () => {
    const { provider } = await served([]);
    const error = await failureOf(complete(provider, mode, HELLO, { providerOptions: { seed: 1n } }));
    expect(error).toMatchObject({ code: "invalid_request", retryable: false });
  });
});

describe("a stream that has started", () => {
  test.each<[string, Served, string]>([
    ["ends between events", sse(STARTED), "stream_interrupted"],
    ["says it is done with no finish", sse([...STARTED, "[DONE]"]), "stream_interrupted"],
    ["ends inside an event", { ...sse([]), bodyText: `${sse(STARTED).bodyText}data: {"id` }, "stream_interrupted"],
    ["holds a broken event", sse([...STARTED, '{"id']), "stream_interrupted"],
    ["is reset", sse(STARTED, "reset"), "stream_interrupted"],
    ["reports an error", sse([...STARTED, { error: { type: "server_error", message: "Oops" } }]), "unavailable"],
  ])("and %s fails, and is not retried by the provider", async (_label, response, code) => {
    const { provider, requests } = await served([response], { maxRetries: 2 });
    expect(await failureOf(complete(provider, "stream"))).toMatchObject({ code, retryable: true });
    expect(requests).toHaveLength(1);
  });

  test("is retried while it has given nothing", async () => {
    const empty = sse([chunk({ role: "assistant", content: "" })]);
    const { provider } = await served([empty, streamOf([{ content: "ok" }])], { maxRetries: 1 });
    expect((await complete(provider, "stream")).choices[0]?.message.content).toBe("ok");
  });

  test("closes its socket and frees the signal when the reader leaves", async () => {
    const { provider, request } = await served([sse(STARTED, "hang")]);
    const { signal } = new AbortController();
    for await (const _chunk of provider.stream(HELLO, { signal })) break;
    expect(await (await request(0)).closedEarly).toBe(true);
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("is cancelled, not ended, by an abort", async () => {
    const { provider, request } = await served([sse(STARTED, "hang")]);
    const controller = new AbortController();
    const chunks = provider.stream(HELLO, { signal: controller.signal })[Symbol.asyncIterator]();
    await chunks.next();
    const failure = failureOf(chunks.next());
    controller.abort();
    expect([(await failure).code, await (await request(0)).closedEarly]).toEqual(["cancelled", true]);
  });

  test("times out when the server stalls, but not when the reader does", async ({ onTestFinished }) => {
    const { provider, request } = await served([sse([...STARTED, ...STARTED], "hang")], { timeoutMs: 60_000 });
    const chunks = provider.stream(HELLO)[Symbol.asyncIterator]();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    await chunks.next();
    vi.advanceTimersByTime(60_000);
    expect((await chunks.next()).done).toBe(false);
    const failure = failureOf(chunks.next());
    await vi.advanceTimersByTimeAsync(60_000);
    expect([(await failure).code, await (await request(0)).closedEarly]).toEqual(["stream_interrupted", true]);
  });
});

describe("in an agent", () => {
  test("a stream that breaks is retried, and half a call never runs", async () => {
    const half = sse([chunk({ tool_calls: [{ index: 0, ...wireCall("a", "echo", '{"input":"x"}') }] })]);
    const { provider } = await served([half, streamOf([{ content: "done" }])], { maxRetries: 1 });
    const types: RunEvent["type"][] = [];
    const agent = new FunctionCallingAgent("a", provider, [new EchoTool()]);
    expect((await agent.step("go", { onEvent: (event) => void types.push(event.type) })).output).toBe("done");
    expect(types).toContain("model.retry");
    expect(types).not.toContain("tool.start");
  });

  test("its retries and the provider's do not multiply", async () => {
    const { provider, requests } = await served(() => BUSY, { maxRetries: 2 });
    expect((await failureOf(new LlmAgent("a", provider).step("go"))).code).toBe("unavailable");
    expect(requests).toHaveLength(3);
  });
});
