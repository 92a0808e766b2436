import type { Unchecked } from "./agent.js";
import type { ErrorCode } from "./errors.js";
import type { JsonSchema } from "./json.js";
import type { ContentPart } from "./messages.js";
import type { Run } from "./run.js";

export interface ToolResult {
  /** The name of the tool that gave it. */
  readonly tool: string;
  /** What the model reads. */
  readonly output: string;
  /** The same result as JSON, for code. */
  readonly value?: unknown;
  /** Sent to the model after `output`: images, say. */
  readonly content?: readonly ContentPart[];
  readonly isError?: boolean;
  /** Why it is an error, such as `invalid_arguments`, `denied` or `tool_failed`. It goes to traces. */
  readonly errorCode?: ErrorCode;
}

export interface ToolContext<Context = Unchecked> {
  /** Aborts when this call's result is no longer wanted. */
  readonly signal: AbortSignal;
  /** This call's own part of the run, for nested steps, effects and questions. */
  readonly run: Run<Context>;
  readonly context: Context;
  /** The id of this call in messages and events. */
  readonly toolCallId: string;
  /** The same on every retry or resume of this call, and different for any other call. */
  readonly idempotencyKey: string;
  /** Emits `tool.progress`. `progress` must be JSON. */
  progress(progress: unknown): void;
}

export interface ToolTraits<Input = Unchecked, Context = Unchecked> {
  /** Pauses the run until a person approves the call. The predicate sees the input as JSON. */
  readonly needsApproval?: boolean | ((input: Input, context: ToolContext<Context>) => boolean | Promise<boolean>);
  /** Running it twice does no more than running it once, so a call cut short by a crash is simply run again. */
  readonly idempotent?: boolean;
  /** Every side effect goes through `context.run`, so a call cut short by a crash is entered again from its top. */
  readonly reentrant?: boolean;
  /** `false` runs the call alone, not beside the other calls of its turn. */
  readonly concurrencySafe?: boolean;
  /** When the call succeeds its result is the agent's answer, and later calls of the turn are skipped. */
  readonly endsRun?: boolean;
  /** A check beyond the schema, on the input as JSON. To refuse the call, return the fault as text, `false`, or throw. */
  readonly validate?: (input: Input, context: ToolContext<Context>) => unknown;
  /** For guards to read. Absent means `write`. */
  readonly access?: "read" | "write";
  /** For guards to read: the rights that a caller needs. */
  readonly scopes?: readonly string[];
}

/** One instance serves concurrent calls. `run` must not change its input, and its result must be JSON. */
export interface Tool<Input = Unchecked, Context = Unchecked> extends ToolTraits<Input, Context> {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema for an object. Absent: the input is one string. */
  readonly parameters?: JsonSchema;
  run(input: Input, context?: ToolContext<Context>): Promise<ToolResult>;
}
