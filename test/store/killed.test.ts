import { expect, test } from "vitest";
import { describeEach } from "./databases.js";
import { arena, leaseRunsOut } from "./runners.js";

const DONE = { status: "completed", output: "receipt" };

async function killedAt(kind, point, traits = {}) {
  const place = await arena(kind, { traits });
  await (await place.heldAt(point, { leaseMs: 150 })).kill();
  await leaseRunsOut(place.store);
  return place;
}

async function inDoubt({ run }) {
  const paused = await run();
  expect(paused).toMatchObject({ status: "paused", pending: [{ kind: "in_doubt", tool: "pay" }] });
  return (decision) => run({ decisions: { [paused.pending[0].id]: decision } });
}

describeEach("after SIGKILL", (kind) => {
  test("during a model call, only that call is made again", async () => {
    const { run, effects } = await killedAt(kind, "second model call");
    expect(await run()).toMatchObject(DONE);
    expect(effects()).toEqual(["model", "paid", "model", "model"]);
  });

  test("during a tool, the run pauses in doubt, and a decision runs the tool again", async () => {
    const place = await killedAt(kind, "tool");
    const decide = await inDoubt(place);
    expect(place.effects()).toEqual(["model"]);
    expect(await decide({ retry: true })).toMatchObject(DONE);
    expect(place.effects()).toEqual(["model", "paid", "model"]);
  });

  test("between a tool's effect and its record, the run pauses in doubt, and the effect is not repeated", async () => {
    const place = await killedAt(kind, "record");
    const decide = await inDoubt(place);
    expect(await decide({ result: "found at the bank" })).toMatchObject({ ...DONE, output: "found at the bank" });
    expect(place.effects()).toEqual(["model", "paid", "model"]);
  });

  test.each([
    ["tool", ["model", "paid", "model"]],
    ["record", ["model", "paid", "paid", "model"]],
  ])("at its %s, an idempotent tool runs again with no pause", async (point, expected) => {
    const { run, effects } = await killedAt(kind, point, { idempotent: true });
    expect(await run()).toMatchObject(DONE);
    expect(effects()).toEqual(expected);
  });
});
