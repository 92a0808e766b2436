import type { OpenCall, SpineError, Tool } from "../core/index.js";

/** A call that someone asked for. It has a `tool`, a `fault` that keeps it from running, or both. */
export interface Invocation extends OpenCall {
  readonly name: string;
  readonly input: unknown;
  readonly tool?: Tool;
  readonly fault?: SpineError;
}
