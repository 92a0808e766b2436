import type { Run, Unchecked } from "../core/index.js";

/** A value, or a function of the step's `context` that gives it. The function is called once in each step. */
export type FromContext<T, Context = Unchecked> = T | ((context: Context) => T | Promise<T>);

export function fromContext<T>(given: FromContext<T>, { context }: Run): T | Promise<T> {
  return typeof given === "function" ? (given as (context: unknown) => T | Promise<T>)(context) : given;
}
