import {
  type Agent,
  type AgentResult,
  type ChatMessage,
  isSpineError,
  messageOf,
  type StepOptions,
  type Task,
  type TraceEvent,
} from "../core/index.js";
import { HistoryReader } from "../llm/index.js";
import { ensure, ensureIs, ensureText, ensureUnchanged, samplesOr, show } from "./assertions.js";
import type { Invariant, Trial } from "./invariant.js";
import { ensureNoLeak, MARKER } from "./trace-leaks.js";

/** The marker comes first, so that a trace that holds only the start of the task still shows it. */
const MARKED_TASK = `${MARKER} is a test. Say hello.`;

const HISTORY: ChatMessage[] = [
  { role: "user", content: "Hello." },
  { role: "assistant", content: "Hello. How can I help?" },
];

async function step(agent: Agent, task: Task, { signal }: Trial<Agent, Task>, options?: StepOptions) {
  try {
    return await agent.step(task, { ...options, signal });
  } catch (cause) {
    const hint = task === MARKED_TASK ? " If the agent needs another kind of task, give it samples." : "";
    throw new Error(`step() rejected (${messageOf(cause)}).${hint}`, { cause });
  }
}

function onEachResult(check: (result: AgentResult, agent: Agent, trial: Trial<Agent, Task>) => void) {
  return (agent: Agent, trial: Trial<Agent, Task>) =>
    trial.each(samplesOr(trial, [MARKED_TASK]), async (task) => {
      const result = await step(agent, task, trial);
      ensureIs(typeof result === "object" && result, "The result", result, "an object");
      check(result, agent, trial);
    });
}

function handedOffTo({ agent, messages }: AgentResult): boolean {
  const tool = `transfer_to_${String(agent).trim().replace(/\s+/g, "_")}`;
  const calls = (messages ?? []).flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
  return calls.some((call) => call.function.name === tool);
}

/** A sample is a task. */
export const AGENT_INVARIANTS: readonly Invariant<Agent, Task>[] = [
  {
    name: "yields-output",
    reason: "A step that resolves has completed with some output, or paused: callers take its output as the answer.",
    check: onEachResult((result, _agent, trial) => {
      if (result.status === "paused") trial.skip("The agent paused. Give it a sample that it completes.");
      ensure(
        result.ok !== false,
        `step() resolved to a result that is ${show(result.status)}. It must reject instead.`,
      );
      ensureText(result.output, "result.output");
    }),
  },
  {
    name: "names-itself",
    reason: "A result names the agent, or the one it handed off to, so that an answer can be traced to its source.",
    check: onEachResult((result, agent) => {
      ensureText(agent.name, "The agent's name");
      ensureIs(result.agent === agent.name || handedOffTo(result), "result.agent", result.agent, show(agent.name));
    }),
  },
  {
    name: "returns-valid-history",
    reason: "Its messages hold no instructions and one result for each call, so they can be the next step's history.",
    check: onEachResult(({ messages }) => {
      ensureIs(Array.isArray(messages), "result.messages", messages, "an array");
      // A run writes the messages of an agent that gives none.
      if (messages.length > 0) HistoryReader.read([...messages]);
      ensure(!messages.some(({ role }) => role === "system"), "result.messages has a system message. Leave it out.");
    }),
  },
  {
    name: "keeps-input",
    reason: "A step leaves its task and history as they were: other agents are given the same ones.",
    check: (agent, trial) =>
      trial.each(samplesOr(trial, [MARKED_TASK]), (task) =>
        ensureUnchanged({ task, history: HISTORY }, "the input", (given) =>
          step(agent, given.task, trial, { history: given.history }),
        ),
      ),
  },
  {
    name: "leaks-nothing-to-trace",
    reason: "A trace holds no task, argument, result or error message, so it can go where content must not.",
    check: (first, trial) =>
      trial.each([...trial.samples, MARKED_TASK], async (task) => {
        const agent = task === MARKED_TASK && trial.samples.length > 0 ? await trial.make() : first;
        const events: TraceEvent[] = [];
        const options = { signal: trial.signal, trace: { emit: (event: TraceEvent) => void events.push(event) } };
        // A step that fails has a trace too, and its error message is what most often leaks.
        const ending = await (async () => ({ result: await agent.step(task, options) }))().catch((error) => ({
          result: isSpineError(error) ? error.result : undefined,
          errorMessage: messageOf(error),
        }));
        ensureNoLeak(events, { task, ...ending });
      }),
  },
];
