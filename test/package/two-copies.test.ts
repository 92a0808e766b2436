import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { APPLICATION, INSTALLED, node, write } from "./application.fixture.js";

const BOTH = 'import * as one from "spineagent"; import * as two from "second-copy";';
const evaluate = (body: string): unknown =>
  JSON.parse(node(write("two-copies.js", `${BOTH} console.log(JSON.stringify(await (async () => { ${body} })()));`)));

beforeAll(() => cpSync(INSTALLED, join(APPLICATION, "node_modules/second-copy"), { recursive: true }));

test("each copy knows the errors of the other, which instanceof does not", () => {
  const seen = evaluate(`const error = new two.SpineError("denied", "No.");
    return [error instanceof one.SpineError, one.isSpineError(error), one.isSpineError(new Error("No."))];`);
  expect(seen).toEqual([false, true, false]);
});

test("an agent of one copy works inside a run of the other, with its events, hooks and usage", () => {
  const seen = evaluate(`const inner = new two.LlmAgent("inner", new two.ScriptedProvider([]));
    const outer = new one.ToolUsingAgent("outer", new one.SyntaxToolPolicy(), [new one.AgentTool(inner)]);
    const usage = { prompt_tokens: 3, completion_tokens: 4, total_tokens: 7 };
    const hooks = [one.withProvider(new one.ScriptedProvider([{ content: "swapped", usage }]))];
    const started = [];
    const onEvent = (event) => event.type === "agent.start" && started.push(event.agent);
    return { started, ...(await outer.step("inner: hi", { hooks, onEvent })) };`);
  expect(seen).toMatchObject({ started: ["outer", "inner"], output: "swapped", usage: { total_tokens: 7 } });
});

test("a failure keeps its code across the copies", () => {
  const seen =
    evaluate(`const inner = new two.FunctionAgent("inner", () => { throw new two.SpineError("denied", "No."); });
    return new one.ChainAgent("outer", [inner]).step("hi").catch((error) => [two.isSpineError(error), error.code]);`);
  expect(seen).toEqual([true, "denied"]);
});

test("a pause in one copy is resumed through the other", () => {
  const seen =
    evaluate(`const inner = new two.FunctionAgent("inner", async (_task, run) => (await run.ask("who", "Who?")).answer);
    const outer = new one.ChainAgent("outer", [inner]);
    const { state, pending } = await outer.step("hi");
    return outer.step("hi", { resume: state, decisions: { [pending[0].id]: { answer: "Ada" } } });`);
  expect(seen).toMatchObject({ status: "completed", output: "Ada" });
});

test("the command of one copy runs an agent of the other", () => {
  const file = write("other-agent.js", `${BOTH} export default new two.LlmAgent("a", new two.ScriptedProvider([]));`);
  const printed = node(join(INSTALLED, "dist/cli/main.js"), "run", "hi", "--agent", file, "--provider", "mock");
  expect(printed).toMatch(/^\[mock:\w+\] hi\n$/);
});
