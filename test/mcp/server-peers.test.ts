import { expect, test, vi } from "vitest";
import { CalcTool } from "../../src/index.js";
import { connect, serve, textOf } from "./server-clients.fixture.js";

vi.mock("@modelcontextprotocol/server", () => Promise.reject(new Error("Cannot find package")));

test("without v2, the server runs on v1", async () => {
  const { call } = await connect(serve({ tools: [new CalcTool()] }), { sdk: "v1", client: "v2", over: "http" });
  expect(textOf(await call("calc", { input: "1+1" }))).toBe("2");
});

test("a chosen SDK that is absent names its install command", async () => {
  await expect(serve({ sdk: "v2" }).listen()).rejects.toMatchObject({
    code: "missing_dependency",
    message: expect.stringContaining("npm install @modelcontextprotocol/server"),
  });
});
