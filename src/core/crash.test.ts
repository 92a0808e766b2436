import fc from "fast-check";
import { expect, test } from "vitest";
import { InMemoryRunStore } from "../index.js";
import { dying } from "./crash.fixture.js";
import { buildTree, outcomeOf, treeShape, World } from "./random-tree.fixture.js";

/** Decides as a person would who can look at the world: work in doubt is run again only if it did not happen. */
function decide({ kind, tool, input }, world) {
  if (kind !== "in_doubt") return kind === "approval" ? { approved: true } : { answer: "yes" };
  const id = tool ?? input;
  return world.effects.has(id) ? { result: outcomeOf(id) } : { retry: true };
}

/** Calls until the run completes, with a new tree each time as in a new process. Only the last pending item is answered. */
async function runToEnd(shape, fatal = 0, lands = false) {
  const [world, store] = [new World(), new InMemoryRunStore()];
  const mortal = dying(store, fatal, lands);
  let doubts = 0;
  let decisions = {};
  for (let calls = 0; calls < 200; calls++) {
    const runner = mortal.dead ? store : mortal;
    const seen = Object.assign(Object.create(world), { runner });
    try {
      const result = await buildTree(shape, seen).step("go", { store: runner, runId: "r", decisions });
      if (result.ok) return { result, world, writes: mortal.writes, doubts };
      const item = result.pending.at(-1);
      doubts += Number(item.kind === "in_doubt");
      decisions = { [item.id]: decide(item, world) };
    } catch (error) {
      if (runner !== mortal || error.code !== "store_failed") throw error;
      decisions = {};
    }
  }
  throw new Error("The run never completed.");
}

test("any tree of agents, killed at any write, ends as if it had not been, and repeats no side effect", async () => {
  const totals = { crashes: 0, doubts: 0 };
  const property = fc.asyncProperty(treeShape, async (shape) => {
    const whole = await runToEnd(shape);
    expect([whole.doubts, [...whole.world.effects.values()].filter((count) => count !== 1)]).toEqual([0, []]);
    for (let fatal = 1; fatal <= whole.writes; fatal++) {
      for (const lands of [false, true]) {
        const { result, world, doubts } = await runToEnd(shape, fatal, lands);
        expect(result).toEqual(whole.result);
        expect(world.effects).toEqual(whole.world.effects);
        totals.crashes++;
        totals.doubts += doubts;
      }
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SPINEAGENT_SEED ?? 4),
    numRuns: Number(process.env.SPINEAGENT_RUNS ?? 40),
  });
  expect(totals.crashes).toBeGreaterThan(1000);
  expect(totals.doubts).toBeGreaterThan(100);
}, 120_000);
