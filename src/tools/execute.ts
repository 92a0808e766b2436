import {
  enter,
  type HookCall,
  hashOf,
  isPausing,
  type OpenCall,
  OUTCOME_UNKNOWN,
  type Recorded,
  type RunNode,
  runEffect,
  runHooks,
  SpineError,
  settleDoubt,
  type Tool,
  type ToolContext,
  type ToolResult,
  toJson,
  toSpineError,
  underSignal,
} from "../core/index.js";
import { askGuards } from "./guards.js";
import { toolContext } from "./tool-context.js";
import { type CheckedInput, checkSchema, checkTrait } from "./tool-input.js";
import { ToolReport } from "./tool-report.js";
import { checkResult, errorResult, resultOf } from "./tool-result.js";

/** A call that someone asked for. It has a `tool`, a `fault` that keeps it from running, or both. */
export interface Invocation extends OpenCall {
  readonly name: string;
  readonly input: unknown;
  readonly tool?: Tool;
  readonly fault?: SpineError;
}

/** Faults of the program, not of the call. No model can mend them, so they fail the step. */
const NEVER_A_RESULT: readonly string[] = ["not_serializable", "duplicate_key"];

/**
 * Every tool call: journal → validate → hooks( validate again → guards → approval → mark started → run ) → record.
 * A call that fails gives an error result. This rejects only when the run itself pauses or must stop.
 */
export function executeTool(parent: RunNode, key: string, call: Invocation): Promise<ToolResult> {
  const spec = { kind: "tool", name: call.name, check: hashOf(call.input).number } as const;
  call.entered = Boolean(parent.root.journal.recorded(parent.pathOf(key))?.entered);
  return runEffect(parent, parent.claim(key), spec, async (node, recorded) => {
    const { emit, trace } = node.frame.observers;
    const report = (emit || trace) && new ToolReport(node, call, recorded !== undefined);
    try {
      if (call.fault || !call.tool) throw call.fault;
      const result = checkResult(call.name, await new Pipeline(node, call, call.tool, recorded).run());
      if (node.scope.pending) report?.pause();
      report?.end(result);
      return result;
    } catch (thrown) {
      if (isPausing(node, thrown)) {
        report?.pause();
        throw thrown;
      }
      const error = node.stopped ?? toSpineError(thrown, "tool_failed");
      if (node.stopped || NEVER_A_RESULT.includes(error.code)) {
        report?.stop(error);
        throw error;
      }
      const unknown = error.code === "cancelled" && call.entered ? ` ${OUTCOME_UNKNOWN}` : "";
      const result = errorResult(call.name, error.code, error.message + unknown);
      report?.end(result);
      return result;
    }
  });
}

/** The stages of one call. Those inside the hooks run once for each call of `next`. */
class Pipeline {
  readonly #node: RunNode;
  readonly #call: Invocation;
  readonly #tool: Tool;
  readonly #recorded: Recorded | undefined;
  #attempts = 0;
  /** What was approved, and the input that the hooks gave for it. A retry with that input is not asked about again. */
  #approved: { readonly given: string; readonly input: unknown } | undefined;

  constructor(node: RunNode, call: Invocation, tool: Tool, recorded: Recorded | undefined) {
    this.#node = node;
    this.#call = call;
    this.#tool = tool;
    this.#recorded = recorded;
  }

  async run(): Promise<ToolResult> {
    const node = this.#node;
    const { id: toolCallId, input } = this.#call;
    const checking = this.#validate(node, input);
    const checked = checking instanceof Promise ? await checking : checking;
    if (node.hooks.tool.length === 0) return await this.#attempt(node, input, checked);

    const { agent, signal } = node;
    const call: HookCall = { agent, tool: this.#tool, toolCallId, input, signal, run: node };
    return await runHooks(node.hooks.tool, "tool", call, node, (final, at) => {
      const rewritten = toJson(final.input, `The input that a hook gave "${this.#tool.name}"`);
      return this.#attempt(at, rewritten, undefined, final.signal === signal ? undefined : final.signal);
    });
  }

  #validate(at: RunNode, input: unknown): CheckedInput | Promise<CheckedInput> {
    const checking = checkSchema(this.#tool, input);
    if (!this.#tool.validate) return checking;
    return Promise.resolve(checking).then(async (checked) => {
      await checkTrait(this.#tool, input, this.#context(at.view(at.uniqueKey("@validate"))));
      return checked;
    });
  }

  async #attempt(at: RunNode, given: unknown, valid: CheckedInput | undefined, signal?: AbortSignal) {
    const node = this.#node;
    const tool = this.#tool;
    const first = ++this.#attempts === 1;
    const approvalKey = first ? "@approval" : `@approval#${this.#attempts}`;
    const asked = this.#recorded && node.root.journal.recorded(node.pathOf(approvalKey))?.pending;
    const approved = this.#approved && this.#approved.given === JSON.stringify(given) ? this.#approved : undefined;
    // What a person was shown is what runs, even if a hook would now rewrite it another way.
    const shown = asked ?? approved;
    const input = shown ? toJson(shown.input, approvalKey) : given;
    const request = { tool: tool.name, toolCallId: this.#call.id, input };

    if (first && this.#recorded && !tool.idempotent && !tool.reentrant) {
      const settled = await settleDoubt(node, this.#recorded, request);
      if (settled) return resultOf(tool.name, settled.result);
    }
    const checked = valid && !shown ? valid : await this.#validate(at, input);
    const guarded = at.hooks.guards.length > 0;
    const guardAsks =
      guarded && (await askGuards(at, { ...request, tool, agent: at.agent, signal: signal ?? at.signal }));
    if (!approved && (asked || guardAsks || (tool.needsApproval && (await this.#needsApproval(at, input))))) {
      const decision = await node.ask(approvalKey, { kind: "approval", ...request });
      if (!("approved" in decision && decision.approved)) {
        const reason = "reason" in decision && decision.reason ? ` Reason: ${decision.reason}` : "";
        throw new SpineError("denied", `Approval for this call was denied.${reason}`);
      }
      this.#approved = { given: JSON.stringify(given), input: toJson(input, approvalKey) };
    }
    return await (signal ? underSignal(at, signal, (inner) => this.#enter(inner, checked)) : this.#enter(at, checked));
  }

  #needsApproval(at: RunNode, input: unknown): boolean | Promise<boolean> {
    const { needsApproval } = this.#tool;
    if (typeof needsApproval !== "function") return true;
    return needsApproval.call(this.#tool, input, this.#context(at.view(at.uniqueKey("@needs-approval"))));
  }

  #enter(at: RunNode, checked: CheckedInput): Promise<ToolResult> {
    at.checkRunning();
    // A call that a resume enters again was counted the first time. A hook's retry is another call.
    const counted = !(this.#attempts === 1 && this.#recorded?.entered);
    if (counted) at.frame.meter.admit("toolCalls");
    return enter(at, { path: this.#node.path, ...(counted && { toolCall: true }) }, () => {
      this.#call.entered = true;
      return this.#tool.run(checked.input, this.#context(at, checked));
    });
  }

  #context(at: RunNode, checked?: CheckedInput): ToolContext {
    return toolContext(at, { tool: this.#call.name, toolCallId: this.#call.id, node: this.#node }, checked);
  }
}
