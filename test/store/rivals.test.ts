import { expect, test } from "vitest";
import { approveAll } from "../../src/runs.fixture.js";
import { describeEach } from "./databases.js";
import { arena, leaseRunsOut, PATIENTLY } from "./runners.js";

const DONE = { status: "completed", output: "receipt" };
const BUSY = { code: "run_busy", retryable: true };
const ONCE = ["model", "paid", "model"];

describeEach("several processes", (kind) => {
  test("that start at once on an empty database all finish, and exit once they close the store", async () => {
    const { heldAt, store } = await arena(kind);
    const ids = ["a", "b", "c", "d", "e"];
    const runners = await Promise.all(ids.map((runId) => heldAt("start", { runId })));
    for (const runner of runners) runner.goOn();
    expect(await Promise.all(runners.map((runner) => runner.outcome()))).toMatchObject(ids.map(() => DONE));
    expect(await store.list({ status: "completed" })).toHaveLength(ids.length);
  });

  test("resume one pause at once: one wins, the other gets run_busy, and the tool runs once", async () => {
    const { run, start, effects } = await arena(kind, { traits: { needsApproval: true } });
    const decisions = approveAll(await run());
    // The winner waits in its tool, so the loser cannot come late and find a finished run.
    const runners = [0, 1].map(() => start({ decisions, holdAt: ["claim", "tool"] }));
    await Promise.all(runners.map((runner) => runner.reached("claim")));
    for (const runner of runners) runner.goOn();
    const loser = await Promise.race(runners.map((runner) => runner.outcome().then(() => runner)));
    expect(await loser.outcome()).toMatchObject(BUSY);

    const winner = runners.find((runner) => runner !== loser);
    await winner.reached("tool");
    winner.goOn();
    expect(await winner.outcome()).toMatchObject(DONE);
    expect(effects()).toEqual(ONCE);
  });

  test("cannot take over from a tool that is slower than the lease", async () => {
    const leaseMs = 2000;
    const { heldAt, store, effects } = await arena(kind, { leaseMs });
    const [owner, rival] = await Promise.all([heldAt("tool"), heldAt("start")]);
    const sinceClaimMs = () => store.load("r").then(({ createdAt, updatedAt }) => updatedAt - createdAt);
    await expect.poll(sinceClaimMs, PATIENTLY).toBeGreaterThan(leaseMs);
    rival.goOn();
    expect(await rival.outcome()).toMatchObject(BUSY);
    owner.goOn();
    expect(await owner.outcome()).toMatchObject(DONE);
    expect(effects()).toEqual(ONCE);
  });

  test("an owner that was frozen wakes after a takeover, and neither appends nor starts its tool", async () => {
    const { start, heldAt, store, effects } = await arena(kind);
    const frozen = start({ leaseMs: 150, freezeAt: "first model call" });
    await frozen.reached("first model call");
    await leaseRunsOut(store);
    // The heir is still at work when the owner wakes, so a late release would show too.
    const heir = await heldAt("first model call");
    const { entries } = await store.load("r");

    frozen.signal("SIGCONT");
    expect(await frozen.outcome()).toMatchObject({ code: "lease_lost", retryable: true });
    expect(await store.load("r")).toMatchObject({ entries, status: "running", busy: true });
    expect(effects()).toEqual(["model", "model"]);
    heir.goOn();
    expect(await heir.outcome()).toMatchObject(DONE);
    expect(effects()).toEqual(["model", ...ONCE]);
  });
});
