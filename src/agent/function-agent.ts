import { checkConfig, type Run, textOf, toText, type Unchecked } from "../core/index.js";
import { type AgentOptions, answer, BaseAgent } from "./base-agent.js";

/** An agent that is plain code. Its `output` is the string that `work` returns, or any other value as JSON. */
export class FunctionAgent<Value = unknown, Context = Unchecked> extends BaseAgent<Value, Context> {
  constructor(
    name: string,
    work: (task: string, run: Run<Context>) => Value | Promise<Value>,
    options: AgentOptions<Context> = {},
  ) {
    super(name, options, async (node) => {
      const value = await work(textOf(node.input), node as Run);
      return answer(node, toText(value, `The value of "${name}"`), value);
    });
    checkConfig(typeof work === "function", `The FunctionAgent "${name}" needs a function (task, run) => value.`);
  }
}
