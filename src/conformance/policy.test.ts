import { expect, test } from "vitest";
import {
  type Action,
  EchoTool,
  LlmToolPolicy,
  MockProvider,
  type PolicyView,
  ScriptedProvider,
  SyntaxToolPolicy,
  type Tool,
  withTraits,
} from "../index.js";
import { POLICY_INVARIANTS } from "./index.js";
import { provePack, skipsOf } from "./pack.fixture.js";

const FINISH = { type: "finish", output: "Done." };
const call = (tool: string, input: unknown = "1") => ({ type: "call", tool, input });
const deciding = (decide: (task: string, view: PolicyView) => unknown) => () => ({ decide: decide as () => Action });
const scripted = () =>
  new LlmToolPolicy(new ScriptedProvider([{ toolCalls: [{ name: "calc", arguments: { input: "1 + 1" } }] }, "2"]));

provePack(POLICY_INVARIANTS, {
  sound: {
    syntax: () => new SyntaxToolPolicy(),
    "syntax with its own tools": {
      make: () => new SyntaxToolPolicy(),
      samples: [{ task: "say: hi", tools: [withTraits(new EchoTool(), { name: "say" })] }],
    },
    "llm on a mock": () => new LlmToolPolicy(new MockProvider()),
    "llm on a script": scripted,
    "hand-written": deciding((task, { tools: [first], steps }) =>
      first && steps.length === 0 ? call(first.name, task) : FINISH,
    ),
  },
  broken: [
    ["decides-well-formed", /decision is undefined/, deciding(() => undefined)],
    [
      "decides-well-formed",
      /"output":2/,
      deciding((_task, { steps }) => (steps.length ? { ...FINISH, output: 2 } : call("calc"))),
    ],
    [
      "invents-no-tool",
      /"no_such_tool", not one of \["echo","calc"\].\nInput: "no_such_tool: 1"/,
      deciding((task, { steps }) => (steps.length ? FINISH : call(task.split(":")[0] ?? ""))),
    ],
    ["ends", /Decision 50 was still a call/, deciding(() => call("echo"))],
    ["keeps-input", /the view is/, deciding((_task, { tools }) => (tools as Tool[]).reverse() && FINISH)],
    [
      "is-pure",
      /Asked again/,
      () => {
        let asked = 0;
        return { decide: () => ({ type: "finish", output: String(asked++) }) };
      },
    ],
  ],
});

test("purity is skipped for a policy that declares pure: false", async () => {
  expect(await skipsOf(POLICY_INVARIANTS, scripted)).toEqual(["is-pure"]);
});
