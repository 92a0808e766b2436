import { type AgentOptions, answer, BaseAgent } from "../agent/index.js";
import { type Agent, type ContextOf, checkAgents, textOf } from "../core/index.js";
import { checkLineup, keyAt } from "./lineup.js";

type LastValue<Agents> = Agents extends readonly []
  ? string
  : Agents extends readonly [...unknown[], Agent<infer Value>]
    ? Value
    : unknown;

/**
 * Gives each agent the output of the one before, and answers as the last does. The first also gets the history.
 * With no agents it returns its input.
 */
export class ChainAgent<const Agents extends readonly Agent[] = readonly Agent[]> extends BaseAgent<
  LastValue<Agents>,
  ContextOf<Agents[number]>
> {
  constructor(name: string, agents: Agents, options: AgentOptions<ContextOf<Agents[number]>> = {}) {
    const links: Agent[] = [...checkAgents(agents, `The chain "${name}"`)];
    super(name, options, async (node) => {
      await checkLineup(node, links, "chain");
      let task = node.input;
      let value: unknown = textOf(task);
      for (const [position, agent] of links.entries()) {
        const history = position === 0 ? node.history : undefined;
        ({ output: task, value } = await node.step(agent, task, { key: keyAt(position, agent), history }));
      }
      return answer(node, textOf(task), value);
    });
  }
}
