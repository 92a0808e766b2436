import { type AgentOptions, answer, BaseAgent } from "../../agent/index.js";
import {
  checkConfig,
  isObject,
  type Outcome,
  type RunNode,
  reportUsage,
  SpineError,
  type Unchecked,
  type Usage,
} from "../../core/index.js";
import { decisionParts, readRequests } from "./input-required.js";
import { dataIn, textIn, toParts } from "./parts.js";
import type { A2AAgent, A2AMessage, A2ATask } from "./seam.js";

export interface A2AAgentAdapterOptions<Context = Unchecked> extends AgentOptions<Context> {
  /** The default is the peer's `name`, or else `a2a`. */
  readonly name?: string;
}

/**
 * An A2A peer as an agent. Each step is a new remote task, and `history` is not sent. When the peer needs input the
 * run pauses, and its decisions go on with that same task.
 */
export class A2AAgentAdapter<Context = Unchecked> extends BaseAgent<unknown, Context> {
  constructor(peer: A2AAgent, options: A2AAgentAdapterOptions<Context> = {}) {
    checkConfig(
      typeof peer?.send === "function",
      "A2AAgentAdapter needs an A2A peer, such as new OfflineA2AStub(agent).",
    );
    super(options.name ?? peer.name ?? "a2a", options, (node) => converse(peer, node));
  }
}

async function converse(peer: A2AAgent, node: RunNode): Promise<Outcome> {
  let message: A2AMessage = { parts: toParts(node.input) };
  for (let round = 0; ; round++) {
    const key = `send:${round}`;
    const outgoing = { ...message, role: "user", messageId: node.idFor(node.pathOf(key)) } as const;
    const task = await node.effect(key, ({ signal }) => peer.send(outgoing, { signal }), { idempotent: false });
    checkTask(node.agent, task);
    if (isObject(task.metadata?.usage)) reportUsage(node, task.metadata.usage as unknown as Usage);
    if (task.status.state !== "input-required") return conclude(node, task);

    const answered = await Promise.all(
      readRequests(task.status.message).map(async (item, index) => ({
        ...item,
        decision: await node.ask(`input:${round}.${index}`, item.request),
      })),
    );
    message = { parts: decisionParts(answered), taskId: task.id, contextId: task.contextId };
  }
}

function checkTask(agent: string, task: A2ATask | undefined): void {
  if (typeof task?.status?.state === "string") return;
  throw new SpineError(
    "bad_response",
    `The A2A peer "${agent}" gave no task. send() must resolve to { id, status, … }.`,
  );
}

function conclude(node: RunNode, { status: { state, message }, artifacts = [] }: A2ATask): Outcome {
  const said = message?.parts ?? [];
  if (state !== "completed") {
    const reason = textIn(said) || "it gave no reason.";
    throw new SpineError(
      state === "auth-required" ? "auth" : "agent_failed",
      `The task of the A2A peer "${node.agent}" is ${state}: ${reason}`,
      {
        context: { state },
      },
    );
  }
  const parts = artifacts.length > 0 ? artifacts.flatMap((artifact) => artifact.parts) : said;
  const output = textIn(parts);
  const data = dataIn(parts);
  return answer(node, output, data === undefined ? output : data);
}
