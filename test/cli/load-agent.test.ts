import { expect, test } from "vitest";
import { IMPORTS, project, runAgent, spineagent } from "./command.fixture.js";

const agent = (name: string) => `new FunctionAgent("${name}", () => "from ${name}")`;
const TWO = `${IMPORTS} export const a = ${agent("a")}, b = ${agent("b")}, limit = 3;`;
const COMMON_JS = 'const { FunctionAgent } = require("spineagent");';
const TYPESCRIPT = {
  "names.ts": 'export enum Name { A = "a" }',
  "agent.ts": `${IMPORTS} import { Name } from "./names.js";
    export const a = new FunctionAgent(Name.A, (): string => "from a");`,
};

const run = (spec: string, files: Record<string, string>) =>
  spineagent(["run", "go", "--agent", spec], { cwd: project(files) });

test.each<[string, string, Record<string, string>]>([
  ["the named export", "m.mjs#a", { "m.mjs": `${TWO} export default b;` }],
  ["the default export", "m.mjs", { "m.mjs": `${TWO} export default a;` }],
  ["the only agent", "m.mjs", { "m.mjs": `${IMPORTS} export default 1; export const a = ${agent("a")}, same = a;` }],
  ["a path with # and spaces", "c# 50%/m#1.mjs#a", { "c# 50%/m#1.mjs": TWO }],
  ["a CommonJS module", "m.cjs", { "m.cjs": `${COMMON_JS} module.exports = ${agent("a")};` }],
  [
    "a CommonJS export",
    "m.cjs#a",
    { "m.cjs": `${COMMON_JS} module.exports = { b: ${agent("b")}, a: ${agent("a")} };` },
  ],
  ["TypeScript in an ES package", "agent.ts", { ...TYPESCRIPT, "package.json": '{ "type": "module" }' }],
  ["TypeScript in a CommonJS package", "agent.ts#a", { ...TYPESCRIPT, "package.json": '{ "type": "commonjs" }' }],
  ["a TypeScript default", "m.ts", { "m.ts": `${TWO} export default a as unknown;`, "package.json": "{}" }],
])("--agent takes %s", async (_what, spec, files) => {
  expect(await run(spec, files)).toMatchObject({ code: 0, stdout: "from a\n" });
});

test.each([
  ["m.mjs", "exports several agents and no default. Choose one of m.mjs#a, m.mjs#b."],
  ["m.mjs#c", 'has no export named "c". Choose one of m.mjs#a, m.mjs#b.'],
  ["m.mjs#limit", 'The export "limit" of m.mjs is not an agent.'],
  ["none.mjs", "exports no agent"],
  ["notes.txt", "is not a module"],
  ["node_modules", "There is no file at"],
])("--agent %s is bad usage", async (spec, message) => {
  const ending = await run(spec, { "m.mjs": TWO, "none.mjs": "export default 1;", "notes.txt": "" });
  expect(ending).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("TypeScript that does not compile is a failure that names the line", async () => {
  const ending = await run("m.mts", { "m.mts": "\nexport const = 1;" });
  expect(ending).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/Could not load .*m\.mts.*:2:/s) });
});

test("--provider replaces the model of a nested agent too", async () => {
  const module = 'export default new ChainAgent("root", [new LlmAgent("a", new ScriptedProvider(["its own"]))])';
  const ending = await runAgent(module, "--provider", "mock");
  expect(ending).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\[mock:\w+\] go\n$/) });
});
