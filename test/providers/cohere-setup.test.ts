import { inspect } from "node:util";
import { CohereClient, CohereClientV2 } from "cohere-ai";
import { afterEach, expect, test, vi } from "vitest";
import { CohereProvider } from "../../src/llm/cohere/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { COHERE_KEY, cohereAt, cohereReply, cohereServed } from "../support/cohere-wire.js";
import { loopback } from "../support/loopback.js";

const HI = cohereReply(false, { content: "Hi" });

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
  vi.doUnmock("cohere-ai");
});

test("CO_API_KEY is not sent to another address, and the error says so", async () => {
  vi.stubEnv("CO_API_KEY", "dummy-from-the-environment");
  const { provider, requests } = await cohereServed([{ status: 401, body: {} }], { apiKey: undefined });
  expect((await failureOf(provider.chat(HELLO))).message).toContain("CO_API_KEY is not sent to another baseUrl");
  expect(requests[0]?.headers).not.toHaveProperty("authorization");
});

test.each([
  [undefined, "https://api.cohere.com/v2/chat", "Bearer dummy-from-the-environment"],
  ["https://api.cohere.ai/v2/", "https://api.cohere.ai/v2/chat", "Bearer dummy-from-the-environment"],
  ["http://api.cohere.com", "http://api.cohere.com/v2/chat", null],
  ["https://api.cohere.com.example", "https://api.cohere.com.example/v2/chat", null],
])("with the baseUrl %s, a stand-in for fetch is asked for %s with %s", async (baseUrl, url, authorization) => {
  vi.stubEnv("CO_API_KEY", "dummy-from-the-environment");
  const asked: unknown[] = [];
  vi.stubGlobal("fetch", async (address: string, init: RequestInit) => {
    asked.push([address, new Headers(init.headers).get("authorization")]);
    return Response.json(HI.body);
  });
  await new CohereProvider({ model: "m", baseUrl }).chat(HELLO);
  expect(asked).toEqual([[url, authorization]]);
});

test("with no key, nothing is sent and no other vendor's is used", async () => {
  vi.stubEnv("CO_API_KEY", "");
  vi.stubEnv("OPENAI_API_KEY", "dummy-of-another-vendor");
  const fetch = vi.fn();
  vi.stubGlobal("fetch", fetch);
  const error = await failureOf(new CohereProvider({ model: "m" }).chat(HELLO));
  expect(error).toMatchObject({ code: "auth", message: expect.stringContaining("Set CO_API_KEY") });
  expect(fetch).not.toHaveBeenCalled();
});

test.each(MODES)("%s: a client of the user's does not retry, and its token stays out of errors", async (mode) => {
  const server = await loopback([{ status: 503, body: { message: `No ${COHERE_KEY}` } }]);
  const client = new CohereClientV2({ baseUrl: server.url, token: COHERE_KEY, maxRetries: 5 });
  const error = await failureOf(complete(new CohereProvider({ model: "m", client, maxRetries: 0 }), mode));
  expect(error.code).toBe("unavailable");
  expect(inspect(error, { depth: 9 })).not.toContain(COHERE_KEY);
  expect(server.requests).toHaveLength(1);
});

test("a client for version 1 is refused, and its v2 works", async () => {
  const server = await loopback([HI]);
  const client = new CohereClient({ baseUrl: server.url, token: COHERE_KEY });
  expect(() => new CohereProvider({ model: "m", client })).toThrow(/must be a CohereClientV2/);
  const { choices } = await new CohereProvider({ model: "m", client: client.v2 }).chat(HELLO);
  expect(choices[0]?.message.content).toBe("Hi");
});

test.each(MODES)("%s: a dropped connection leaves no timer to keep the process alive", async (mode) => {
  const server = await loopback([{ ending: "reset" }]);
  const [started, cleared] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
  const error = await failureOf(complete(cohereAt(server.url, { timeoutMs: 900_000 }), mode));
  expect(error).toMatchObject({ code: "unavailable", retryable: true });
  expect(error.context).not.toHaveProperty("status");
  // The SDK's timer is the one set for just after ours.
  const timer = started.mock.results[started.mock.calls.findIndex(([, delayMs]) => delayMs === 901_000)];
  expect(cleared.mock.calls.flat()).toContain((timer ?? expect.unreachable()).value);
});

test("a missing SDK gives the install command", async () => {
  vi.doMock("cohere-ai", () => Promise.reject(new Error("Cannot find package 'cohere-ai'")));
  const { provider } = await cohereServed([]);
  const error = await failureOf(provider.chat(HELLO));
  expect(error).toMatchObject({
    code: "missing_dependency",
    message: expect.stringContaining("npm install cohere-ai"),
  });
});
