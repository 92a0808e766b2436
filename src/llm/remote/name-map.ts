import { type ChatMessage, type ChatOptions, hashOf } from "../../core/index.js";
import { callsIn } from "./history.js";

/** What a vendor accepts as a tool's name or a call's id. */
export interface NameRule {
  accepts(name: string): boolean;
  /** A name that it accepts. Each `attempt`, counted from 0, gives another. */
  propose(name: string, attempt: number): string;
}

/** Keeps as much of a name as it can, since the model reads it. `pattern` must allow letters, digits and `_`. */
export function toolNameRule(pattern: RegExp, maxLength: number): NameRule {
  return {
    accepts: (name) => name.length <= maxLength && pattern.test(name),
    propose(name, attempt) {
      const kept = Array.from(name, (character) => (pattern.test(`a${character}`) ? character : "_")).join("");
      const plain = pattern.test(kept) ? kept : `t_${kept}`;
      if (attempt === 0 && plain.length <= maxLength && /[a-z\d]/i.test(kept)) return plain;
      return `${plain.slice(0, maxLength - 9)}_${hashOf(`${attempt}:${name}`).hex(8)}`;
    },
  };
}

/** A replacement is nine letters or digits: the one form that every vendor accepts. */
export function callIdRule(accepts: (id: string) => boolean): NameRule {
  return { accepts, propose: (id, attempt) => `c${hashOf(`${attempt}:${id}`).hex(8)}` };
}

/**
 * Fits the names of one request to a rule, and back. A name that already fits is kept, no two names become one, and
 * the same names give the same map in any order, so a vendor's prompt cache stays warm.
 */
export class NameMap {
  readonly #toWire = new Map<string, string>();
  readonly #fromWire = new Map<string, string>();

  constructor(rule: NameRule, names: Iterable<string>) {
    const taken = new Set(names);
    for (const name of [...taken].filter((each) => !rule.accepts(each)).sort()) {
      let fitted = rule.propose(name, 0);
      for (let attempt = 1; taken.has(fitted); attempt++) fitted = rule.propose(name, attempt);
      taken.add(fitted);
      this.#toWire.set(name, fitted);
      this.#fromWire.set(fitted, name);
    }
  }

  toWire(name: string): string {
    return this.#toWire.get(name) ?? name;
  }

  fromWire(name: string): string {
    return this.#fromWire.get(name) ?? name;
  }
}

/** The name of an output schema. It never comes back, so it needs no map. */
export const outputName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64) || "output";

/** Covers past calls too: a history may name tools that are no longer offered. */
export function toolNames(
  messages: readonly ChatMessage[],
  { tools = [] }: ChatOptions,
  pattern = /^[\w-]+$/,
  maxLength = 64,
): NameMap {
  const names = [...tools, ...callsIn(messages)].map((each) => each.function.name);
  return new NameMap(toolNameRule(pattern, maxLength), names);
}

export function callIds(messages: readonly ChatMessage[], accepts: (id: string) => boolean): NameMap {
  const ids = callsIn(messages).map((call) => call.id);
  return new NameMap(callIdRule(accepts), ids);
}
