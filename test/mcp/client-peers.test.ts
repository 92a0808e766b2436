import { expect, test, vi } from "vitest";
import { failureOf } from "../../src/runs.fixture.js";
import { odd } from "./client.fixture.js";

vi.mock("@modelcontextprotocol/client", () => Promise.reject(new Error("Cannot find package")));

test("without v2, v1 is used unless the options need v2", async () => {
  expect(await odd().callTool("echo", { text: "hi" })).toEqual({ result: "hi" });
  expect(await failureOf(odd({ revision: "2026" }).listTools())).toMatchObject({
    code: "missing_dependency",
    message: expect.stringContaining("npm install @modelcontextprotocol/client"),
  });
});
