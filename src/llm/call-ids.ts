import { type ChatMessage, Hash, type ToolCall } from "../core/index.js";

/** Keeps the tool call ids of one conversation unique, whatever a provider leaves out or repeats. */
export class CallIds {
  readonly #taken = new Set<string>();
  readonly #path: string;

  /** `path` keeps the ids made here apart from those made elsewhere in the run. */
  constructor(history: readonly ChatMessage[], path: string) {
    this.#path = path;
    for (const message of history)
      if (message.role === "assistant" && message.tool_calls) this.take(message.tool_calls);
  }

  take(calls: readonly ToolCall[]): void {
    for (const { id } of calls) this.#taken.add(id);
  }

  /**
   * The id for the next call of a reply, given the ids of the `earlier` calls in it. A new one is the same on every
   * replay, and is nine letters or digits: the one form that every vendor accepts.
   */
  choose(proposed: unknown, earlier: ReadonlySet<string>): string {
    let id = typeof proposed === "string" && proposed.trim() ? proposed : undefined;
    let hash: Hash | undefined;
    while (id === undefined || this.#taken.has(id) || earlier.has(id)) {
      hash ??= new Hash().add(this.#path);
      id = `c${hash.add(`${this.#taken.size + earlier.size}`).hex(8)}`;
    }
    return id;
  }
}
