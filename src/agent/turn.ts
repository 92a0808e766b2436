import type { Agent, RunNode, ToolMessage, ToolResult } from "../core/index.js";
import { executeTool, type Invocation } from "../tools/index.js";
import type { Loop } from "./loop.js";

export interface Turn {
  /** The result of the `endsRun` tool that succeeded. */
  final?: ToolResult;
  handoff?: Agent;
  /** Set when no call was valid: what the last one was told. */
  fault?: string;
}

export const callKey = (step: number, index: number): string => `tool:${step}.${index}`;

const runsAlone = ({ tool }: Invocation) => tool?.concurrencySafe === false || tool?.endsRun === true;

const isInvalid = ({ errorCode }: ToolResult) => errorCode === "invalid_arguments" || errorCode === "unknown_tool";

/** Runs the calls of one reply, neighbours at once unless one runs alone, and gives every call its result. */
export async function runTurn(node: RunNode, step: number, calls: readonly Invocation[], loop: Loop): Promise<Turn> {
  const turn: Turn = {};
  let transfer: Invocation | undefined;
  const results: ToolResult[] = new Array(calls.length);

  const run = async (index: number) => {
    const call = calls[index] as Invocation;
    const target = loop.handoffs?.get(call.name);
    const result = skipped(call, turn, target) ?? (await executeTool(node, callKey(step, index), call));
    results[index] = result;
    call.reply = toMessage(call.id, result);
    if (result.isError) return;
    if (call.tool?.endsRun) turn.final = result;
    if (!target) return;
    turn.handoff = target;
    transfer = call;
  };

  for (let start = 0, end = 1; start < calls.length; start = end++) {
    if (!runsAlone(calls[start] as Invocation))
      while (end < calls.length && !runsAlone(calls[end] as Invocation)) end++;
    if (end - start === 1) await run(start);
    else await allOf(calls.slice(start, end).map((_call, offset) => run(start + offset)));
  }

  if (turn.final && transfer) {
    const output = `Not transferred: "${turn.final.tool}" ended the run.`;
    transfer.reply = toMessage(transfer.id, { tool: transfer.name, output, isError: true });
  }
  node.transcript.openCalls = undefined;
  for (const [index, call] of calls.entries()) {
    loop.conversation.add(call.reply as ToolMessage);
    loop.onResult?.(call, results[index] as ToolResult);
  }
  if (results.every(isInvalid) && !calls.some(({ entered }) => entered)) turn.fault = results.at(-1)?.output;
  return turn;
}

/** A call that pauses, or is refused by the budget, leaves its neighbours to finish. */
async function allOf(work: Promise<void>[]): Promise<void> {
  for (const outcome of await Promise.allSettled(work)) if (outcome.status === "rejected") throw outcome.reason;
}

function skipped({ name }: Invocation, { final, handoff }: Turn, target: Agent | undefined): ToolResult | undefined {
  if (final) return { tool: name, output: `Skipped: "${final.tool}" already ended the run.`, isError: true };
  if (!handoff || !target) return undefined;
  return { tool: name, output: `Skipped: the conversation was already transferred to ${handoff.name}.`, isError: true };
}

export function toMessage(id: string, { output, content: parts, isError }: ToolResult): ToolMessage {
  const text = output ? [{ type: "text", text: output } as const] : [];
  const content = parts?.length ? [...text, ...parts] : output;
  return isError
    ? { role: "tool", tool_call_id: id, content, is_error: true }
    : { role: "tool", tool_call_id: id, content };
}
