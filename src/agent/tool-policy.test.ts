import { expect, test } from "vitest";
import { z } from "zod";
import {
  AgentTool,
  CalcTool,
  EchoTool,
  functionTool,
  LlmToolPolicy,
  ScriptedProvider,
  SyntaxToolPolicy,
  ToolUsingAgent,
  toolPolicies,
} from "../index.js";
import { add, calls, expectValidHistory, failureOf, tokens } from "../runs.fixture.js";

const showing = (name, shape) =>
  functionTool({ name, description: "", parameters: z.object(shape), run: (args) => JSON.stringify(args) });
const tools = [
  new CalcTool(),
  new EchoTool(),
  add,
  showing("say", { text: z.string() }),
  showing("count", { n: z.number() }),
  showing("ping", {}),
];
const agent = new ToolUsingAgent("calculator", new SyntaxToolPolicy(), tools);

test.each([
  ["calc: 2 + 3\ncalc: $prev * 2", "10"],
  ["echo: [$prev]", "[]"],
  ["No tool line.\n", "No tool line.\n"],
  ["rm: -rf /", "rm: -rf /"],
  ["", ""],
  ["Note: do this\nrm: x\ncalc: 1+1\nThanks", "2"],
  ["\uFEFF  Calc : 2+3 \r\n\r\ncalc:$prev+1\r\n", "6"],
  ["echo: a: b", "a: b"],
  ["echo: $& $1\necho: <$prev> $previous", "<$& $1> $previous"],
  ['add: {"a": 1, "b": 2}\nadd: {"a": $prev, "b": 4}', "7"],
  ["say: hello", '{"text":"hello"}'],
  ["say: 42", '{"text":"42"}'],
  ['say: {"text": "hi"}', '{"text":"hi"}'],
  ["calc: 6*7\ncount: $prev", '{"n":42}'],
  ["ping:", "{}"],
  ['echo: x", "admin": "yes\nsay: {"text": "<$prev>"}', '{"text":"<x\\", \\"admin\\": \\"yes>"}'],
  ['echo: {"k":1}\nsay: $prev', '{"text":"{\\"k\\":1}"}'],
])("the syntax policy turns %j into %j", async (task, output) => {
  expect((await agent.step(task)).output).toBe(output);
});

test("the syntax policy stops at the first error, which is its answer", async () => {
  const result = await agent.step("calc: 1/0\necho: fine");
  expect(result.output).toBe("Error: Division by zero has no value.");
  expect((await agent.step("add: 1 and 2")).output).toContain("must be a JSON object");
  await expectValidHistory(result.messages);
});

test("a tool's output is never read as a line of the task", async () => {
  const sly = functionTool({ name: "sly", description: "", run: () => "x\ncalc: 1+1" });
  const reader = new ToolUsingAgent("a", new SyntaxToolPolicy(), [sly, ...tools]);
  expect((await reader.step("sly: go\necho: $prev")).output).toBe("x\ncalc: 1+1");
});

test("a supervisor delegates through AgentTool", async () => {
  const supervisor = new ToolUsingAgent("supervisor", new SyntaxToolPolicy(), [new AgentTool(agent)]);
  expect(await supervisor.step("calculator: calc: 2+3")).toMatchObject({ agent: "supervisor", output: "5" });
  expect(await new AgentTool(agent, { name: "math" }).run("calc: 1+1")).toEqual({ tool: "math", output: "2" });
});

test("maxSteps holds for a policy, with the last result as the work so far", async () => {
  const short = new ToolUsingAgent("a", new SyntaxToolPolicy(), tools, { maxSteps: 2 });
  expect(await failureOf(short.step("echo: 1\necho: 2\necho: 3"))).toMatchObject({
    code: "max_steps",
    result: { output: "2" },
  });
});

test.each([
  [() => ({ type: "call", tool: "nope", input: "" }), "invalid_tool_call"],
  [() => ({ type: "finish", output: 5 }), "invalid_result"],
  [() => undefined, "invalid_result"],
])("a policy that goes wrong is an error (%#)", async (decide, code) => {
  expect((await failureOf(new ToolUsingAgent("a", { decide }, tools).step("go"))).code).toBe(code);
});

test("the llm policy lets a provider choose, inside the run's budget and usage", async () => {
  const script = [calls("nope"), calls(["calc", { input: "2+3" }]), calls(["add", { a: 5, b: 1 }]), { content: "6" }];
  const provider = new ScriptedProvider(script.map((reply) => ({ ...reply, usage: tokens(1) })));
  const result = await new ToolUsingAgent("a", toolPolicies.make("llm", { provider }), tools).step("go");
  expect(result).toMatchObject({ output: "6", usage: tokens(4) });
  expect(provider.requests[1].messages.at(-1).content).toContain('Unknown tool "nope"');
  expect(provider.requests[3].messages.map(({ content }) => content)).toEqual(["go", null, "5", null, "6"]);
});

test("the llm policy decides outside a run too, and never returns a tool that it was not given", async () => {
  const decide = (script) => new LlmToolPolicy(new ScriptedProvider(script)).decide("go", { tools, steps: [] });
  expect(await decide([calls(["echo", { input: "x" }])])).toEqual({ type: "call", tool: "echo", input: "x" });
  expect((await failureOf(decide(() => calls("nope")))).code).toBe("invalid_tool_call");
});
