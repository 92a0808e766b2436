import { expect, test } from "vitest";
import { runAgent, spineagent } from "./command.fixture.js";

const NEEDS_APPROVAL = `export default new FunctionCallingAgent("root",
  new ScriptedProvider([{ toolCalls: [{ name: "pay", arguments: { to: "a\\u202eb" } }] }]),
  [functionTool({ name: "pay", description: "", parameters: { type: "object" }, needsApproval: true, run: () => "paid" })],
)`;

test("--json prints the result alone, whatever the module logs", async () => {
  const { code, stdout, stderr } = await runAgent(
    'console.log("loaded"); export default new LlmAgent("root", new ScriptedProvider(["the answer"]))',
    "--json",
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ status: "completed", ok: true, agent: "root", output: "the answer" });
  expect(stderr).toContain("loaded\n");
});

test("--json leaves out a value that JSON cannot hold", async () => {
  const { stdout } = await runAgent(
    'export default { name: "a", step: async () => ({ output: "1", value: 1n }) }',
    "--json",
  );
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, output: "1" });
});

test.each([
  ["a run that throws", 'export default new FunctionAgent("a", () => { throw new Error("Boom.") })'],
  ["a module that throws", 'throw new Error("Boom.")'],
  [
    "a timer that throws",
    'export default new FunctionAgent("a", () => new Promise(() => setTimeout(() => { throw new Error("Boom.") })))',
  ],
])("--json reports %s", async (_what, module) => {
  const { code, stdout } = await runAgent(module, "--json");
  expect(code).toBe(1);
  const error = { code: "agent_failed", message: expect.stringContaining("Boom.") };
  expect(JSON.parse(stdout)).toMatchObject({ status: "failed", ok: false, error });
});

test.each([
  [["calc: 1/0", "--tool", "calc"], 1, "tool_failed"],
  [["hi", "--tool", "nope"], 2, "bad_usage"],
  [["hi", "--nope"], 2, "bad_usage"],
])("--json reports the failure of %j", async (args, exitCode, errorCode) => {
  const { code, stdout } = await spineagent(["run", ...args, "--json"]);
  expect(code).toBe(exitCode);
  expect(JSON.parse(stdout)).toMatchObject({ status: "failed", ok: false, error: { code: errorCode } });
});

test("a pause prints what is pending, hiding none of it, and not the state", async () => {
  expect(await runAgent(NEEDS_APPROVAL)).toEqual({
    code: 3,
    stdout: "",
    stderr: expect.stringMatching(
      /\[root\] paused\n.*waits for:\n {2}\S+ {2}approval of pay: \{"to":"a\\u202eb"\}\n {4}at root\/\S+\nIt is not stored.*\n$/,
    ),
  });
});

test("under --json a pause has its state", async () => {
  const { code, stdout } = await runAgent(NEEDS_APPROVAL, "--json");
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ status: "paused", pending: [{ tool: "pay" }], state: expect.any(Object) });
});
