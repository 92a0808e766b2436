import { expect, test } from "vitest";
import { z } from "zod";
import { AgentTool, Coordinator, FunctionAgent, toolResult } from "../../index.js";
import { caller, tool } from "../../runs.fixture.js";
import { hideExceptions } from "./index.js";

const secret = () => Promise.reject(new Error("SECRET"));
const broken = new FunctionAgent("broken", secret);

test.each([
  ["a tool", caller("a", [tool("t", secret)])],
  ["a tool's validate", caller("a", [tool("t", undefined, { validate: secret })])],
  ["a schema", caller("a", [tool("t", undefined, { parameters: z.object({}).transform(() => JSON.parse("SECRET")) })])],
  ["a guard", caller("a", [tool("t")], ["t"], { hooks: [{ name: "g", guard: secret }] })],
  ["a nested agent", caller("a", [new AgentTool(broken)], [["broken", { input: "x" }]])],
  ["a resilient member", new Coordinator([broken]).asAgent("a", "parallel", { resilient: true })],
  ["the agent itself", broken],
])("the exception of %s is reported once, and reaches no answer", async (_whose, agent) => {
  const heard = [];
  const hooks = [hideExceptions({ onError: ({ message }) => heard.push(message) })];
  const ending = JSON.stringify(await agent.step("go", { hooks }).catch(({ result }) => result));
  expect([ending.includes("SECRET"), ending.includes("details stay"), heard]).toEqual([
    false,
    true,
    [expect.stringContaining("SECRET")],
  ]);
});

test("what is written for the caller is kept", async () => {
  const hooks = [
    hideExceptions({}),
    { name: "g", guard: (call) => (call.tool.name === "b" ? { deny: "Closed." } : "allow") },
  ];
  const agent = caller("a", [tool("a", () => toolResult({ output: "No such order.", isError: true })), tool("b")]);
  expect((await agent.step("go", { hooks })).output).toMatch(/^No such order\.\|.*Closed\.$/);
});
