import type { Action, PolicyStep, PolicyView, ToolPolicy } from "../agent/index.js";
import { type Tool, toJson } from "../core/index.js";
import { CalcTool, callTool, EchoTool } from "../tools/index.js";
import { ensure, ensureIs, ensureJson, ensureSame, samplesOr, show } from "./assertions.js";
import type { Invariant, Trial } from "./invariant.js";

/** A task, with the tools to offer in place of `echo` and `calc`. Those that the policy calls are really run. */
export type PolicySample = string | { readonly task: string; readonly tools: readonly Tool[] };

type PolicyTrial = Trial<ToolPolicy, PolicySample>;
type Decide = (policy: ToolPolicy, task: string, view: PolicyView) => Action | Promise<Action>;

const TASKS = ["calc: 1 + 1\necho: $prev", "no_such_tool: 1", "Say hello."];

/** The default `maxSteps` of an agent. */
const MAX_DECISIONS = 50;

/** Plays each task to its end on a fresh policy, as an agent would. `decide` asks the policy, and checks on the way. */
function play(decide: Decide) {
  return (first: ToolPolicy, trial: PolicyTrial) => {
    const unused = [first];
    return trial.each(samplesOr(trial, TASKS), async (sample) => {
      const policy = unused.pop() ?? (await trial.make());
      const { task, tools }: Exclude<PolicySample, string> =
        typeof sample === "string" ? { task: sample, tools: [new EchoTool(), new CalcTool()] } : sample;
      const steps: PolicyStep[] = [];
      while (steps.length < MAX_DECISIONS) {
        const action = await decide(policy, task, { tools: [...tools], steps: toJson(steps, "The steps") });
        if (action?.type !== "call") return;
        const tool = tools.find(({ name }) => name === action.tool);
        const result = tool
          ? await callTool(tool, action.input, { signal: trial.signal })
          : { tool: action.tool, output: "Error: there is no such tool.", isError: true };
        steps.push({ tool: action.tool, input: action.input, result });
      }
    });
  };
}

const outline = ({ tools, steps }: PolicyView) => toJson({ tools: tools.map(({ name }) => name), steps }, "The view");

export const POLICY_INVARIANTS: readonly Invariant<ToolPolicy, PolicySample>[] = [
  {
    name: "decides-well-formed",
    reason: "A decision is a call or a finish, in JSON: an agent can act on, and record, nothing else.",
    check: play(async (policy, task, view) => {
      const action = await policy.decide(task, view);
      const text = action?.type === "call" ? action.tool : action?.type === "finish" && action.output;
      const forms = '{ type: "call", tool, input } or { type: "finish", output } with a string tool or output';
      ensureIs(typeof text === "string", "The decision", action, forms);
      ensureJson(action, "The decision");
      return action;
    }),
  },
  {
    name: "invents-no-tool",
    reason: "A policy calls only the tools that it was given: no other call can run.",
    check: play(async (policy, task, view) => {
      const names = view.tools.map(({ name }) => name);
      const action = await policy.decide(task, view);
      if (action?.type !== "call") return action;
      ensureIs(names.includes(action.tool), "The tool called", action.tool, `one of ${show(names)}`);
      return action;
    }),
  },
  {
    name: "ends",
    reason: "A policy finishes a simple task, or every run of it ends in max_steps.",
    check: play(async (policy, task, view) => {
      const last = view.steps.length === MAX_DECISIONS - 1;
      const action = await policy.decide(task, view);
      ensure(!last || action?.type !== "call", `Decision ${MAX_DECISIONS} was still a call: ${show(action)}.`);
      return action;
    }),
  },
  {
    name: "keeps-input",
    reason: "A policy leaves its view as it was: it is the agent's own record of the step.",
    check: play(async (policy, task, view) => {
      const before = outline(view);
      const action = await policy.decide(task, view);
      ensureSame(outline(view), before, "After the decision, the view");
      return action;
    }),
  },
  {
    name: "is-pure",
    reason: "The same task and view give the same decision, unless the policy declares pure: false.",
    check(first, trial) {
      if (first.pure === false) trial.skip("The policy declares pure: false.");
      return play(async (policy, task, view) => {
        const ask = () => policy.decide(task, { tools: [...view.tools], steps: toJson(view.steps, "The steps") });
        const action = toJson(await ask(), "The decision");
        for (let again = 0; again < 3; again++) ensureSame(await ask(), action, "Asked again, the decision");
        return action;
      })(first, trial);
    },
  },
];
