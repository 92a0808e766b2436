import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { usesEnv } from "../../src/llm/anthropic/credentials.js";
import { AnthropicProvider } from "../../src/llm/anthropic/index.js";
import { DUMMY_KEY, refusal, served } from "../support/anthropic-wire.js";
import { failureOf, HELLO } from "../support/calls.js";

let folder: string;

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("ANTHROPIC_")) vi.stubEnv(name, undefined);
  folder = mkdtempSync(join(tmpdir(), "spineagent-profile-"));
  vi.stubEnv("ANTHROPIC_CONFIG_DIR", folder);
  vi.stubEnv("OPENAI_API_KEY", "dummy-from-env-openai");
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

const SOURCES = {
  key: () => vi.stubEnv("ANTHROPIC_API_KEY", "dummy-from-env-key"),
  token: () => vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "dummy-from-env-token"),
  header: () => vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: dummy-from-env-team\nX-Api-Key: dummy-from-env-header"),
  profile() {
    const files = {
      configs: { authentication: { type: "user_oauth" } },
      credentials: { type: "oauth_token", access_token: "dummy-from-env-profile" },
    };
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(join(folder, name));
      writeFileSync(join(folder, name, "default.json"), JSON.stringify(content), { mode: 0o600 });
    }
  },
};

test.each(Object.entries(SOURCES))(
  "a %s in the environment goes only to the address named there",
  async (name, set) => {
    set();
    const { url, requests } = await served();
    vi.stubEnv("ANTHROPIC_BASE_URL", url);
    for (const options of [{}, { baseUrl: url }, { baseUrl: url, apiKey: DUMMY_KEY }]) {
      await new AnthropicProvider(options).chat(HELLO);
    }
    const [own, ...others] = requests.map(({ headers }) => JSON.stringify(headers));
    expect(own).toContain(`dummy-from-env-${name}`);
    expect(others.join()).not.toContain("from-env");
    expect(requests[2]?.headers["x-api-key"]).toBe(DUMMY_KEY);
  },
);

test.each([
  ["https://api.anthropic.com/", true],
  ["http://api.anthropic.com", false],
  ["https://api.anthropic.com.example", false],
  ["https://example.test/api.anthropic.com", false],
])("the environment is meant for %s: %s", (baseUrl, meant) => {
  expect(usesEnv(baseUrl)).toBe(meant);
});

test("with no credentials, nothing is sent and the error names the variable", async () => {
  const { url, requests } = await served();
  vi.stubEnv("ANTHROPIC_BASE_URL", url);
  const error = await failureOf(new AnthropicProvider().chat(HELLO));
  expect(error).toMatchObject({ code: "auth", message: expect.stringContaining("ANTHROPIC_API_KEY") });
  expect(requests).toHaveLength(0);
});

test("a redirect does not take the key to another server", async () => {
  const other = await served();
  const { provider } = await served([{ status: 307, headers: { location: `${other.url}/v1/messages` } }]);
  expect(await failureOf(provider.chat(HELLO))).toMatchObject({ code: "bad_response" });
  expect(other.requests).toHaveLength(0);
});

test("a key that the server repeats is in neither the error nor the provider when printed", async () => {
  const { provider } = await served([refusal(401, "authentication_error", `Bad key ${DUMMY_KEY}`)]);
  const shown = inspect([await failureOf(provider.chat(HELLO)), provider], { depth: null, showHidden: true });
  expect(shown).toContain("Bad key [redacted]");
  expect(shown).not.toContain(DUMMY_KEY);
});

test("baseUrl may end in /v1, and headers are sent", async () => {
  const { url, requests } = await served();
  const headers = { "anthropic-beta": "new" };
  await new AnthropicProvider({ baseUrl: `${url}/proxy/v1/`, apiKey: DUMMY_KEY, headers }).chat(HELLO);
  expect(requests[0]).toMatchObject({ path: "/proxy/v1/messages", headers });
});

test("a client of the user's own does not retry by itself", async () => {
  const { url, requests } = await served([refusal(529, "overloaded_error", "Overloaded")]);
  const client = new Anthropic({ baseURL: url, apiKey: DUMMY_KEY, maxRetries: 3 });
  const error = await failureOf(new AnthropicProvider({ client, maxRetries: 0 }).chat(HELLO));
  expect([error.code, requests.length]).toEqual(["unavailable", 1]);
});

test.each([
  [{ baseURL: "https://example.test" }, "baseUrl"],
  [{ client: {} }, "@anthropic-ai/sdk"],
  [{ promptCaching: "1h" }, "promptCaching"],
  [{ maxContinuations: -1 }, "maxContinuations"],
])("the options %j are refused", (options, named) => {
  expect(() => new AnthropicProvider(options as never)).toThrow(named);
});
