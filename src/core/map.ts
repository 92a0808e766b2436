import { checkConfig, checkCount } from "./checks.js";
import { isPausing, passPauseUp, runEffect } from "./effect.js";
import { interrupt, SpineError, toSpineError } from "./errors.js";
import { Hash } from "./hash.js";
import type { MapOptions, Run } from "./run.js";
import type { RunNode } from "./run-node.js";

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
  const path = parent.claim(key ?? parent.uniqueKey("@map"));

  return runEffect(parent, path, { kind: "map", check: fingerprint(list), keepValue: false }, async (node) => {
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

/** Objects may be agents or clients whose contents change by themselves, so only their number counts. */
function fingerprint(items: readonly unknown[]): number {
  const hash = new Hash();
  for (const item of items) hash.add(typeof item === "object" || typeof item === "function" ? "" : String(item));
  return hash.number;
}
