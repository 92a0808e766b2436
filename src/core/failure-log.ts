import { isObject } from "./json.js";
import type { RunNode } from "./run-node.js";

/** On an error that is a copy: the error that it was made from. */
export const ORIGINAL: unique symbol = /* @__PURE__ */ Symbol.for("spineagent.original");

interface Failure {
  readonly parent: RunNode;
  readonly path: string;
  readonly error: unknown;
  readonly at: number;
}

/**
 * The recorded outcomes that went wrong in one attempt at a run. When the run fails, those behind that failure are
 * forgotten so that the next attempt tries them again. The rest were handled, and later work may rest on them.
 */
export class FailureLog {
  /** Counts the pieces of work that have begun. */
  clock = 0;
  readonly #failures: Failure[] = [];

  add(parent: RunNode, path: string, error: unknown): void {
    this.#failures.push({ parent, path, error, at: this.clock });
  }

  /** The paths of the failures that led to `thrown`, and of those after which the code above began nothing more. */
  behind(thrown: unknown): string[] {
    const causes = new Set([thrown]);
    for (const error of causes) {
      if (!isObject(error)) continue;
      const {
        cause,
        errors,
        [ORIGINAL]: original,
      } = error as { cause?: unknown; errors?: unknown; [ORIGINAL]?: unknown };
      for (const link of [cause, original, errors].flat()) if (link !== undefined) causes.add(link);
    }
    const wentOn = ({ parent, at }: Failure) => {
      for (let node: RunNode | undefined = parent; node; node = node.parent) if (node.lastBegun > at) return true;
      return false;
    };
    return this.#failures.filter((failure) => causes.has(failure.error) || !wentOn(failure)).map(({ path }) => path);
  }
}
