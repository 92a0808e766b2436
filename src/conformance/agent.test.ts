import { expect, test } from "vitest";
import { z } from "zod";
import {
  A2AAgentAdapter,
  type Agent,
  type AgentResult,
  AgentTool,
  CalcTool,
  ChainAgent,
  type ChatMessage,
  Coordinator,
  FunctionAgent,
  FunctionCallingAgent,
  LlmAgent,
  MockProvider,
  OfflineA2AStub,
  ScriptedProvider,
  type StepOptions,
  SyntaxToolPolicy,
  ToolUsingAgent,
  textOf,
} from "../index.js";
import { AGENT_INVARIANTS } from "./index.js";
import { provePack, skipsOf } from "./pack.fixture.js";

const shout = (name = "shout") => new FunctionAgent(name, (task) => task.toUpperCase());
const calculator = () => new ToolUsingAgent("calculator", new SyntaxToolPolicy(), [new CalcTool()]);
const callsThen = (name: string, args: object) =>
  new ScriptedProvider([{ toolCalls: [{ name, arguments: args }] }, "Done."]);
const team = (mode: "sequential" | "parallel" | "pipeline") => () =>
  new Coordinator([shout("a"), shout("b")]).asAgent("team", mode);

const handWritten =
  (change: (task: string, options: StepOptions) => object | undefined = () => ({})) =>
  (): Agent => ({
    name: "plain",
    async step(task, options = {}) {
      const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
      const result = { agent: "plain", runId: "1", output: "Hello there.", value: null, usage, messages: [] };
      return { status: "completed", ok: true, ...result, ...change(textOf(task), options) } as AgentResult;
    },
  });
const tracing = (fields: (task: string) => object) =>
  handWritten((task, { trace }) => void trace?.emit({ type: "note", ...fields(task) }));

provePack(AGENT_INVARIANTS, {
  sound: {
    function: shout,
    llm: () => new LlmAgent("llm", new MockProvider(), { instructions: "Be brief." }),
    typed: () => new LlmAgent("typed", new MockProvider(), { output: z.object({ topics: z.array(z.string()) }) }),
    "tool-using": calculator,
    "tool-using with samples": {
      make: calculator,
      samples: ["calc: 2 + 3", "calc: 1 / 0", [{ type: "text", text: "calc: 1" }]],
    },
    "function-calling": () =>
      new FunctionCallingAgent("caller", callsThen("shout", { input: "a nested task" }), [new AgentTool(shout())]),
    handoff: () =>
      new FunctionCallingAgent("triage", callsThen("transfer_to_the_desk", {}), [], { handoffs: [shout("the desk")] }),
    chain: () => new ChainAgent("chain", [shout("a"), shout("b")]),
    sequential: team("sequential"),
    parallel: team("parallel"),
    pipeline: team("pipeline"),
    a2a: () => new A2AAgentAdapter(new OfflineA2AStub(shout())),
    "hand-written": handWritten(),
    "one that answers with its name": () => new FunctionAgent("researcher", () => "researcher"),
  },
  broken: [
    ["yields-output", /result.output is ""/, handWritten(() => ({ output: "" }))],
    ["yields-output", /must reject instead/, handWritten(() => ({ status: "failed", ok: false }))],
    [
      "yields-output",
      /rejected.*give it samples.\nInput: .*Say hello/,
      () => new FunctionAgent("json", (task) => JSON.parse(task)),
    ],
    ["names-itself", /result.agent is "other"/, handWritten(() => ({ agent: "other" }))],
    [
      "returns-valid-history",
      /no such call/,
      handWritten(() => ({ messages: [{ role: "tool", tool_call_id: "1", content: "" }] })),
    ],
    [
      "returns-valid-history",
      /system message/,
      handWritten(() => ({ messages: [{ role: "system", content: "Be brief." }] })),
    ],
    ["keeps-input", /After the call/, handWritten((_task, { history }) => (history as ChatMessage[]).pop())],
    ["leaks-nothing-to-trace", /holds the task/, tracing((task) => ({ preview: task.slice(0, 10) }))],
    ["leaks-nothing-to-trace", /holds the task/, { make: tracing((task) => ({ preview: task })), samples: ["hi"] }],
    ["leaks-nothing-to-trace", /"said".*Hello there/, tracing(() => ({ said: ["Hello there."] }))],
    ["leaks-nothing-to-trace", /content key "text"/, tracing(() => ({ deep: { text: "5" } }))],
    [
      "leaks-nothing-to-trace",
      /"why".*overdrawn/,
      handWritten((_task, { trace }) => {
        trace?.emit({ type: "note", why: "The account is overdrawn." });
        throw new Error("The account is overdrawn.");
      }),
    ],
  ],
});

test("an agent that pauses has not shown its output", async () => {
  const asker = () => new FunctionAgent("asker", (_task, run) => run.ask("who", "Who is there?"));
  expect(await skipsOf(AGENT_INVARIANTS, asker)).toEqual(["yields-output"]);
});
