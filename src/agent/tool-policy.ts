import type { Run, Tool, ToolResult } from "../core/index.js";

export type Action =
  | { readonly type: "call"; readonly tool: string; readonly input: unknown }
  | { readonly type: "finish"; readonly output: string };

/** A call that has been made, with its result. */
export interface PolicyStep {
  readonly tool: string;
  readonly input: unknown;
  readonly result: ToolResult;
}

export interface PolicyView {
  readonly tools: readonly Tool[];
  /** The calls so far, oldest first. */
  readonly steps: readonly PolicyStep[];
}

/** Chooses the next action of a `ToolUsingAgent`. It calls only tools in `view`, and does not change `view`. */
export interface ToolPolicy {
  /** `false` declares that the same task and view may give another action. */
  readonly pure?: boolean;
  decide(task: string, view: PolicyView, run?: Run): Action | Promise<Action>;
}
