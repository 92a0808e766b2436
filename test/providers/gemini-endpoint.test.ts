// Google's default credentials ask a metadata server, so cases that could reach them stop at findCredentials.
import { GoogleGenAI } from "@google/genai";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findCredentials, NO_KEY, usesVertex } from "../../src/llm/gemini/endpoint.js";
import { GeminiProvider, type GeminiProviderOptions } from "../../src/llm/gemini/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { DUMMY_KEY, NEWER_MODEL as model, providerAt, refusal, replying, served } from "../support/gemini-wire.js";

const ENV_KEY = "dummy-key-from-the-environment";
const stubAuth = (getRequestHeaders: () => Promise<Headers>) => ({ authClient: { getRequestHeaders } });
const credentials = (options: Partial<GeminiProviderOptions>) =>
  findCredentials("GeminiProvider", { model, ...options }, usesVertex(options));

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(?:GOOGLE|GEMINI)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("GEMINI_API_KEY", ENV_KEY);
});
afterEach(() => void vi.unstubAllEnvs());

test.each<[Partial<GeminiProviderOptions>, string]>([
  [{}, "/v1beta"],
  [{ apiVersion: "v1" }, "/v1"],
  [{ vertex: true }, "/v1beta1/publishers/google"],
  [{ vertex: { project: "p" } }, "/v1beta1/projects/p/locations/global/publishers/google"],
])("with %j the path starts with %s", async (options, start) => {
  const { provider, requests } = await replying(undefined, options);
  await provider.chat(HELLO);
  expect(requests).toMatchObject([
    { path: `${start}/models/${model}:generateContent`, headers: { "x-goog-api-key": DUMMY_KEY } },
  ]);
});

test("a baseUrl may end in its version", async () => {
  const { url, requests } = await replying();
  await providerAt(`${url}/google/v1/`).chat(HELLO);
  expect(requests[0]?.path).toBe(`/google/v1/models/${model}:generateContent`);
});

test("the key variable goes to the address in the environment, but not to a baseUrl", async () => {
  const { url, requests } = await replying();
  vi.stubEnv("GOOGLE_GEMINI_BASE_URL", url);
  await new GeminiProvider({ model }).chat(HELLO);
  await new GeminiProvider({ model, baseUrl: url }).chat(HELLO);
  expect(requests.map(({ headers }) => headers["x-goog-api-key"])).toEqual([ENV_KEY, undefined]);
});

test.each([
  ["https://generativelanguage.googleapis.com", true],
  ["https://us-central1-aiplatform.googleapis.com/", true],
  ["http://generativelanguage.googleapis.com", false],
  ["https://bucket.storage.googleapis.com", false],
  ["https://aiplatform.googleapis.com.example", false],
])("whether %s gets the user's credentials is %s", (baseUrl, trusted) => {
  expect(credentials({ baseUrl }).apiKey).toBe(trusted ? ENV_KEY : NO_KEY);
  expect(credentials({ baseUrl, vertex: true }).apiKey).toBe(trusted ? ENV_KEY : NO_KEY);
  const vertex = { project: "p", googleAuthOptions: { projectId: "p" } };
  expect(credentials({ baseUrl, vertex }).apiKey).toBe(trusted ? undefined : NO_KEY);
});

test("the environment can choose Vertex, unless a key is given", () => {
  vi.stubEnv("GOOGLE_GENAI_USE_VERTEXAI", "True");
  vi.stubEnv("GOOGLE_CLOUD_PROJECT", "p");
  expect(credentials({})).toEqual({ project: "p", location: "global", googleAuthOptions: {} });
  expect(usesVertex({ apiKey: DUMMY_KEY })).toBe(false);
});

test("with no key of Google's, the error names the variable", () => {
  vi.stubEnv("GEMINI_API_KEY", " ");
  vi.stubEnv("OPENAI_API_KEY", "dummy-key-of-another-vendor");
  expect(() => credentials({})).toThrow(/Set GEMINI_API_KEY/);
  expect(() => credentials({ vertex: true })).toThrow(/GOOGLE_CLOUD_PROJECT/);
});

test.each(MODES)("%s on Vertex uses the auth client that it is given, and no key", async (mode) => {
  const googleAuthOptions = stubAuth(async () => new Headers({ authorization: "Bearer dummy-token" }));
  const vertex = { project: "p", location: "europe-west4", googleAuthOptions };
  const { provider, request } = await replying(undefined, { vertex, apiKey: undefined });
  expect((await complete(provider, mode)).choices[0]?.message.content).toBe("ok");
  const { path, headers } = await request(0);
  expect(path).toContain("/projects/p/locations/europe-west4/");
  expect([headers.authorization, headers["x-goog-api-key"]]).toEqual(["Bearer dummy-token", undefined]);
});

test("a token that cannot be had is auth", async () => {
  const googleAuthOptions = stubAuth(() => Promise.reject(new Error("invalid_grant")));
  const { provider } = await replying(undefined, { vertex: { project: "p", googleAuthOptions }, apiKey: undefined });
  expect(await failureOf(provider.chat(HELLO))).toMatchObject({ code: "auth", retryable: false });
});

test.each(MODES)("%s through a user's client keeps its fetch, but not its retries", async (mode) => {
  const { url, requests } = await served(() => refusal(503, `Overloaded, ${DUMMY_KEY}.`));
  const own = vi.fn(fetch);
  const httpOptions = { baseUrl: url, fetch: own, retryOptions: { attempts: 3, initialDelay: 0 } };
  const client = new GoogleGenAI({ apiKey: DUMMY_KEY, httpOptions });
  const error = await failureOf(complete(new GeminiProvider({ model, client, maxRetries: 0 }), mode));
  expect(error).toMatchObject({ code: "unavailable", message: expect.stringContaining("Overloaded, [redacted].") });
  expect([requests.length, own.mock.calls.length]).toEqual([1, 1]);
});

test.each([
  [undefined, /needs a model/],
  [{ model, client: {} }, /must be a GoogleGenAI/],
  [{ model, client: { models: {} }, vertex: true }, /its own backend/],
  [{ model, vertex: "p" }, /must be true or/],
  [{ model, project: "p" }, /vertex: \{ project, location \}/],
  [{ model, baseUrl: "http://127.0.0.1/?key=a" }, /cannot have a query/],
])("%j is a mistake in setup", (options, message) => {
  expect(() => new GeminiProvider(options as never)).toThrow(message);
});
