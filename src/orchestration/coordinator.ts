import { type AgentOptions, answer, BaseAgent } from "../agent/index.js";
import {
  type Agent,
  type AgentResult,
  type ContextOf,
  checkAgents,
  checkConfig,
  ownAgent,
  type StepOptions,
  startStep,
  type Task,
  type Unchecked,
  type ValueOf,
} from "../core/index.js";
import { Batch, type BatchOptions, type CoordinatorMode, MODES } from "./batch.js";

export interface CoordinatorOptions<Context = Unchecked> extends StepOptions<Context>, BatchOptions {}

/**
 * Runs a list of agents as one run, so a budget or a signal covers them all. Results are in the agents' order, and end
 * where the run stopped. A paused entry has its own `pending` and the whole run's `state`.
 */
export class Coordinator<Member extends Agent = Agent> {
  readonly #agents: readonly Member[];

  constructor(agents: readonly Member[]) {
    this.#agents = [...checkAgents(agents, "Coordinator")];
  }

  /** Gives every agent the same task, one after another. */
  runSequential(task: Task, options?: CoordinatorOptions<ContextOf<Member>>): Promise<AgentResult<ValueOf<Member>>[]> {
    return this.#run("sequential", task, options);
  }

  /** Gives every agent the same task, at once. */
  runParallel(task: Task, options?: CoordinatorOptions<ContextOf<Member>>): Promise<AgentResult<ValueOf<Member>>[]> {
    return this.#run("parallel", task, options);
  }

  /** Gives each agent the output of the one before. */
  runPipeline(task: Task, options?: CoordinatorOptions<ContextOf<Member>>): Promise<AgentResult<ValueOf<Member>>[]> {
    return this.#run("pipeline", task, options);
  }

  /**
   * One mode as an agent. Its `value` is the list of outputs, with `Error: …` for an agent that failed. Its `output`
   * is the last of them for a pipeline, and otherwise all of them with a blank line between.
   */
  asAgent(
    name: string,
    mode: CoordinatorMode,
    options?: BatchOptions & AgentOptions<ContextOf<Member>>,
  ): Agent<string[], ContextOf<Member>> {
    checkConfig(MODES.includes(mode), `asAgent needs a mode: one of ${MODES.join(", ")}.`);
    return new BatchAgent(name, this.#agents, mode, options);
  }

  async #run(mode: CoordinatorMode, task: Task, options: CoordinatorOptions<ContextOf<Member>> = {}) {
    const batch = new Batch(this.#agents, mode, options);
    const holder = ownAgent("coordinator", [], async (node) => ({ output: "", value: await batch.run(node) }));
    const result = await startStep({ ...holder, unseen: true }, task, options);
    const results = result.status === "paused" ? batch.pausedResults(result) : (result as { value: unknown }).value;
    return results as AgentResult<ValueOf<Member>>[];
  }
}

class BatchAgent<Context> extends BaseAgent<string[], Context> {
  constructor(
    name: string,
    agents: readonly Agent[],
    mode: CoordinatorMode,
    options: BatchOptions & AgentOptions = {},
  ) {
    super(name, options, async (node) => {
      const results = await new Batch(agents, mode, options).run(node);
      const outputs = results.map((result) => (result.ok ? result.output : `Error: ${result.error.message}`));
      return answer(node, mode === "pipeline" ? (outputs.at(-1) ?? "") : outputs.join("\n\n"), outputs);
    });
  }
}
