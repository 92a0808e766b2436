import { expect, test } from "vitest";
import { launchAgent, runAgent, spineagent } from "./command.fixture.js";

const says = (name: string, text: string) => `new LlmAgent("${name}", new ScriptedProvider([${JSON.stringify(text)}]))`;
const calls = (tool: string, input: object = {}) => JSON.stringify({ toolCalls: [{ name: tool, arguments: input }] });
const handsOff = (name: string, to: string, target: string) =>
  `new FunctionCallingAgent("${name}", new ScriptedProvider([${calls(`transfer_to_${to}`)}]), [], { handoffs: [${target}] })`;
const delegates = (inner: string) =>
  `new FunctionCallingAgent("root", new ScriptedProvider([${calls("inner", { input: "x" })}, "the answer"]), [new AgentTool(${inner})])`;

/** A provider whose stream is the body of an async generator, in which `say(text)` makes a chunk. */
const streaming = (body: string) => `{
  name: "own", maxRetries: 1, tries: 0, chat() {},
  async *stream() {
    const say = (content, finish_reason) => ({ choices: [{ index: 0, delta: { content }, finish_reason }] });
    ${body};
    yield say("", "stop");
  },
}`;

test.each([
  ["a model", says("root", "the answer")],
  ["a model that ends with blank lines", says("root", "the answer\r\n\n")],
  ["a function", 'new FunctionAgent("root", () => "the answer\\n")'],
  ["a bare object", '{ name: "root", step: async () => ({ output: "the answer" }) }'],
  ["a wrapper", `{ name: "root", step: (task, options) => ${says("root", "the answer")}.step(task, options) }`],
  ["a chain", `new ChainAgent("root", [${says("a", "a draft")}, ${says("b", "the answer")}])`],
  ["an agent with a nested agent", delegates(says("inner", "an aside"))],
  ["an agent whose nested agent hands off", delegates(handsOff("inner", "b", says("b", "an aside")))],
  ["two handoffs", handsOff("root", "b", handsOff("b", "c", says("c", "the answer")))],
  [
    "a tool that ends the run",
    `new FunctionCallingAgent("root", new ScriptedProvider([${calls("end")}]), [
      functionTool({ name: "end", description: "", parameters: { type: "object" }, endsRun: true, run: () => "the answer" })])`,
  ],
])("%s prints the answer once, with one newline", async (_kind, agent) => {
  expect(await runAgent(`export default ${agent}`)).toMatchObject({ code: 0, stdout: "the answer\n" });
});

test("structured output is printed as checked, without its wrapper or its failed attempts", async () => {
  const ending = await runAgent(`export default new LlmAgent("root",
    new ScriptedProvider(["Sure!", '{"value":[1,2]}']), { output: { type: "array" } })`);
  expect(ending).toMatchObject({ code: 0, stdout: "[1,2]\n" });
});

test("an empty answer is one newline", async () => {
  expect(await runAgent('export default new FunctionAgent("root", () => "")')).toMatchObject({ code: 0, stdout: "\n" });
});

const waitsForInput = `new LlmAgent("b", ${streaming(`
  yield say("first\\n\\ud83d"); await new Promise((go) => process.stdin.once("data", go)); yield say("\\ude00")`)})`;

test.each([
  ["the root", waitsForInput],
  ["the target of a handoff", handsOff("root", "b", waitsForInput)],
])("the text of %s arrives before the model has finished", async (_who, agent) => {
  const { child, printed, ended } = launchAgent(`export default ${agent}`);
  await printed("stdout", "first");
  child.stdin.write("go on");
  expect(await ended).toMatchObject({ code: 0, stdout: "first\n😀\n" });
});

test("a retry is announced, and its text starts on a fresh line", async () => {
  const provider = streaming(`
    if (this.tries++ === 0) { yield say("the ans"); throw new SpineError("unavailable", "Lost.", { retryable: true }); }
    yield say("the answer")`);
  expect(await runAgent(`export default new LlmAgent("root", ${provider})`)).toEqual({
    code: 0,
    stdout: "the ans\nthe answer\n",
    stderr: expect.stringContaining("[root] retrying the model (unavailable): attempt 2"),
  });
});

test("a failure ends the line that was streaming, and says why", async () => {
  const provider = streaming('yield say("half"); throw new Error("Broken \\x1b[2Jpipe.")');
  expect(await runAgent(`export default new LlmAgent("root", ${provider})`)).toEqual({
    code: 1,
    stdout: "half\n",
    stderr: expect.stringMatching(/\nerror \(provider_failed\): Broken \[2Jpipe\.\n$/),
  });
});

test("progress holds names and outcomes, and no content", async () => {
  expect((await spineagent(["run", "echo: a secret", "--tool", "echo"])).stderr).toBe(
    "[assistant] started\n[assistant] tool echo started\n[assistant] tool echo completed\n[assistant] completed\n",
  );
});

test("a name that a model wrote loses its control characters", async () => {
  const { stderr } = await runAgent(`export default new FunctionCallingAgent("root",
    new ScriptedProvider([${calls("a\x1b[2J\r\n\u202e\x9bb")}, "done"]), [])`);
  expect(stderr).toContain("[root] tool a[2Jb failed (unknown_tool)\n");
});

test("an answer that is the error of a tool call is a failure", async () => {
  expect(await spineagent(["run", "calc: 1/0", "--tool", "calc"])).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("error (tool_failed): Division by zero"),
  });
});

test("so is such an error that a nested agent passed up", async () => {
  const ending = await runAgent(`export default new ChainAgent("root", [
    new FunctionAgent("a", () => "calc: 1/0"), new ToolUsingAgent("b", new SyntaxToolPolicy(), [new CalcTool()])])`);
  expect(ending).toMatchObject({ code: 1, stdout: "" });
});

test("a model that answers after a failed call succeeds, even in the same words", async () => {
  const ending =
    await runAgent(`export default new FunctionCallingAgent("root", new ScriptedProvider([${calls("ask")}, "no"]),
    [functionTool({ name: "ask", description: "", parameters: { type: "object" }, run: () => toolResult({ output: "no", isError: true }) })])`);
  expect(ending).toMatchObject({ code: 0, stdout: "no\n", stderr: expect.stringContaining("tool ask failed") });
});
