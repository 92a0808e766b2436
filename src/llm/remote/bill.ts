import { addUsage, isSpineError, SpineError, type Usage } from "../../core/index.js";

interface Metered {
  readonly usage?: Usage | null | undefined;
}

/** The usage of every attempt at one call. A vendor charges for what it reported, even if the attempt then failed. */
export class Bill {
  readonly #attempts: Metered[] = [];

  /** Its `usage` is read when needed, so it may still grow. */
  track<Attempt extends Metered>(attempt: Attempt): Attempt {
    this.#attempts.push(attempt);
    return attempt;
  }

  /** A completion or chunk of the latest attempt, with the earlier ones added to its usage. */
  onReply<Reply extends Metered>(reply: Reply): Reply {
    const earlier = sum(this.#attempts.slice(0, -1));
    return earlier && reply.usage ? { ...reply, usage: addUsage(earlier, reply.usage) } : reply;
  }

  /** The error with `context.usage`. A cancellation stays as it is, since other work shares that one object. */
  onError(error: unknown): unknown {
    const usage = sum(this.#attempts);
    if (!usage || !isSpineError(error) || error.code === "cancelled") return error;
    const { code, message, retryable, context, cause } = error;
    return new SpineError(code, message, { retryable, cause, context: { ...context, usage: { ...usage } } });
  }
}

function sum(attempts: readonly Metered[]): Usage | undefined {
  return attempts.reduce<Usage | undefined>((all, { usage }) => (usage ? addUsage(all ?? {}, usage) : all), undefined);
}
