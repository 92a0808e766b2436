import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { mcpClients } from "../../src/protocol/mcp/transport/index.js";
import { failureOf } from "../../src/runs.fixture.js";
import { loopback } from "../support/loopback.js";

const FILES = {
  "skill://greet/SKILL.md": Buffer.from("---\nname: greet\ndescription: Greets.\n---\nSay hello.\n"),
  "skill://greet/wave.bin": Buffer.from([255, 0]),
};
const SKILL = {
  uri: "skill://greet/SKILL.md",
  frontmatter: { name: "greet", description: "Greets." },
  resources: Object.entries(FILES).map(([uri, bytes]) => ({
    uri,
    digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
    size: bytes.length,
  })),
};

async function connect(sdk, files = FILES) {
  const results = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      serverInfo: { name: "skills", version: "1" },
      capabilities: { resources: {}, extensions: { "io.modelcontextprotocol/skills": {} } },
    }),
    "skills/list": () => ({ skills: [SKILL] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, blob: files[uri].toString("base64") }] }),
  };
  const { url } = await loopback(({ method, body }) => {
    if (method !== "POST" || body.id === undefined) return { status: method === "POST" ? 202 : 405, bodyText: "" };
    return { body: { jsonrpc: "2.0", id: body.id, result: results[body.method]?.(body.params) ?? {} } };
  });
  const client = mcpClients.make("http", { url, sdk, revision: "2025" });
  onTestFinished(() => client.close());
  return client;
}

test("a listed skill is read, and so are its other files", async () => {
  const client = await connect("v2");
  const [skill] = await client.listSkills();
  expect(await client.readSkill(skill)).toMatchObject({ text: expect.stringContaining("Say hello."), verified: true });
  expect(await client.readSkill(skill, "wave.bin")).toEqual({
    uri: "skill://greet/wave.bin",
    blob: "/wA=",
    verified: true,
  });
});

test("a file that differs from its listing is refused", async () => {
  const client = await connect("v2", { ...FILES, "skill://greet/wave.bin": Buffer.from([0, 0]) });
  expect(await failureOf(client.readSkill(SKILL, "wave.bin"))).toMatchObject({
    code: "bad_response",
    context: { reason: "digest" },
  });
});

test("the v1 SDK names the package that has skills", async () => {
  await expect((await connect("v1")).listSkills()).rejects.toThrow("npm install @modelcontextprotocol/client");
});
