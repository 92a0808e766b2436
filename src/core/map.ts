import { checkConfig, checkCount } from "./checks.js";
import { isPausing, passPauseUp, runEffect } from "./effect.js";
import { interrupt, SpineError, toSpineError } from "./errors.js";
import { Hash } from "./hash.js";
import type { MapOptions, Run } from "./run.js";
import type { RunNode } from "./run-node.js";
import { sleep } from "./timer.js";

type Work<Item> = (item: Item, run: Run, index: number) => unknown;

/** `run.map`. Its values are not recorded: on a replay each branch runs again and finds its own effects. */
export async function mapItems<Item>(
  parent: RunNode,
  items: Iterable<Item>,
  work: Work<Item>,
  { concurrency = Number.POSITIVE_INFINITY, resilient = false, key }: MapOptions = {},
): Promise<unknown[]> {
  checkConfig(
    typeof items === "object" && items && Symbol.iterator in items && typeof work === "function",
    "run.map needs an array of items and then a function.",
  );
  checkCount(concurrency, "concurrency", 1);
  const list = [...items];
  const check = fingerprint(list, new Hash(), 0).number;
  let place = key ?? findPlace(parent, check);
  if (place === undefined) {
    // Either this map is new and the recorded ones are still to come, or its items have changed. Replays take no time.
    await sleep(0);
    place = findPlace(parent, check) ?? numbered(parent.nextMap);
  }

  return runEffect(parent, parent.claim(place), { kind: "map", check, keepValue: false }, async (node) => {
    const results: unknown[] = new Array(list.length);
    let next = 0;
    const worker = async () => {
      while (next < list.length) {
        const index = next++;
        results[index] = await runBranch(node, index, list[index] as Item, work, resilient);
      }
    };
    try {
      await node.scope.race(Promise.all(Array.from({ length: Math.min(concurrency, list.length) }, worker)));
      return results;
    } catch (error) {
      // A failure outranks the pauses of its siblings: nobody should approve work for a map that has failed.
      next = list.length;
      node.scope.pending = undefined;
      node.scope.cancel(new SpineError("cancelled", "Cancelled: a parallel sibling failed."));
      throw error;
    }
  });
}

/** A branch that pauses does not hold up the others, so all the pending items of a map surface together. */
async function runBranch<Item>(map: RunNode, index: number, item: Item, work: Work<Item>, resilient: boolean) {
  if (map.stopped) throw map.stopped;
  const node = map.child(`${map.path}/${index}`);
  try {
    const value = await work(item, node, index);
    if (node.scope.pending) throw interrupt();
    return resilient ? { ok: true, value } : value;
  } catch (error) {
    if (isPausing(node, error)) return await passPauseUp(node, map);
    if (!resilient || map.stopped) throw error;
    return { ok: false, error: toSpineError(error).toJSON() };
  } finally {
    node.scope.close();
  }
}

const numbered = (index: number) => (index === 0 ? "@map" : `@map#${index + 1}`);

/**
 * The key of a map that was given none. Maps are numbered as they are called, which timing may reorder, so a replay
 * takes the first recorded one with the same items. `undefined`: there are recorded ones left, and none has them.
 */
function findPlace(parent: RunNode, check: number): string | undefined {
  while (parent.hasKey(numbered(parent.nextMap))) parent.nextMap++;
  for (let index = parent.nextMap; ; index++) {
    const key = numbered(index);
    const start = parent.root.journal.recorded(parent.pathOf(key))?.start;
    if (!start) return index === parent.nextMap ? key : undefined;
    if (start.check === check && !parent.hasKey(key)) return key;
  }
}

/** Plain data counts, to a depth. Anything with behaviour may be an agent or a client that changes by itself. */
function fingerprint(value: unknown, hash: Hash, depth: number): Hash {
  if (typeof value !== "object" || value === null) return hash.add(typeof value === "function" ? "" : String(value));
  const plain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  const members = plain && depth < 5 ? Object.values(value) : [];
  if (depth > 0 && members.some((member) => typeof member === "function")) return hash.add("");
  for (const member of members) if (member !== undefined) fingerprint(member, hash, depth + 1);
  return hash.add("");
}
