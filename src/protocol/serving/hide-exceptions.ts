import { type Hook, isInterrupt, SpineError, toSpineError } from "../../core/index.js";

export interface HidingOptions {
  /** Hears each exception whose text was kept from the caller. */
  readonly onError?: (error: SpineError) => void;
}

/** Refusals that are written for the caller. With a cause, they quote an exception. */
const MEANT_FOR_CALLERS: readonly string[] = ["invalid_arguments", "denied", "in_doubt", "cancelled"];

/** `thrown` as a remote caller may see it: its code, without its text. */
export function hide(thrown: unknown, { onError }: HidingOptions, fallbackCode = "agent_failed"): SpineError {
  const error = toSpineError(thrown, fallbackCode);
  if (isInterrupt(error) || error.context.hidden) return error;
  if (MEANT_FOR_CALLERS.includes(error.code) && (error.cause === undefined || error.code === "cancelled")) return error;
  try {
    onError?.(error);
  } catch {
    // A fault in reporting must not put its own text in the caller's way.
  }
  const { code, retryable, result } = error;
  return new SpineError(code, `It failed (${code}). The details stay on the server.`, {
    retryable,
    result,
    cause: error,
    context: { hidden: true },
  });
}

/**
 * The outermost hook of every served run. It hides exceptions where they arise, at any depth, because a model or a
 * policy that had read one could repeat it in its answer. An error result that a tool returns is left as it is.
 */
export function hideExceptions(options: HidingOptions): Hook {
  return {
    name: "hideExceptions",
    agent: (step, next) => next(step).catch((error: unknown) => Promise.reject(hide(error, options))),
    tool: (call, next) => next(call).catch((error: unknown) => Promise.reject(hide(error, options, "tool_failed"))),
  };
}
