import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resume } from "../../src/index.js";
import { approveAll, failureOf } from "../../src/runs.fixture.js";
import { describeEach, freshDatabase, open, query, scratch } from "./databases.js";
import { PRIVATE, payer, printed } from "./payer.js";

const DAMAGE = {
  "a changed row": () => "update spineagent_batches set data = replace(data, 'words', 'wordz')",
  "a row cut short": ([first]) => `update spineagent_batches set data = substr(data, 1, 20) where position = ${first}`,
  "a moved row": (positions) => `update spineagent_batches set position = 999 where position = ${positions[1]}`,
  "a missing first row": ([first]) => `delete from spineagent_batches where position = ${first}`,
  "a missing middle row": (positions) => `delete from spineagent_batches where position = ${positions[1]}`,
  "a missing last row": (positions) => `delete from spineagent_batches where position = ${positions.at(-1)}`,
  "no rows at all": () => "delete from spineagent_batches",
};

async function pausedIn(spec) {
  const at = { store: open(spec), runId: "r" };
  const parts = payer({ traits: { needsApproval: true } });
  return { ...parts, at, decisions: approveAll(await parts.agent.step(PRIVATE, at)) };
}

describeEach("a journal", (kind) => {
  test.each(Object.keys(DAMAGE))("with %s is reported, not replayed, and can be deleted", async (damage) => {
    const spec = await freshDatabase(kind);
    const { agent, pay, provider, at, decisions } = await pausedIn(spec);
    const rows = await query(spec, "select position from spineagent_batches order by position");
    expect(rows.length).toBeGreaterThan(2);
    await query(spec, DAMAGE[damage](rows.map(({ position }) => position)));

    for (const call of [() => resume(agent, { ...at, decisions }), () => agent.step(PRIVATE, at)]) {
      const error = await failureOf(call());
      expect(error).toMatchObject({ code: "invalid_state", retryable: false });
      expect(printed(error)).toMatch(/"r" is damaged/);
      expect(printed(error)).not.toContain("private");
    }
    expect([pay.runs, provider.requests.length]).toEqual([0, 1]);

    // Holding the run must not make it look whole again.
    await at.store.release(await at.store.claim("r", { agent: "payer", leaseMs: 1000 }), "paused");
    await expect(at.store.load("r")).rejects.toThrow("is damaged");
    expect([await at.store.delete("r"), await at.store.load("r")]).toEqual([true, undefined]);
  });

  test("in a newer format is refused by name, and left as it is", async () => {
    const spec = await freshDatabase(kind);
    const { agent, at, decisions } = await pausedIn(spec);
    await query(spec, "update spineagent_formats set version = 99");
    const error = await failureOf(resume(agent, { ...at, store: open(spec), decisions }));
    expect(error).toMatchObject({ code: "invalid_state", retryable: false });
    expect(error.message).toMatch(/version 99 of the format "runs".*Upgrade spineagent/);
    expect(await query(spec, "select version from spineagent_formats")).toEqual([{ version: 99 }]);
  });

  test("can be kept in tables whose making was cut short", async () => {
    const spec = await freshDatabase(kind);
    await open(spec).list();
    await query(spec, "drop table spineagent_batches");
    await query(spec, "update spineagent_formats set version = 0");
    expect((await payer().agent.step("go", { store: open(spec) })).ok).toBe(true);
  });
});

describeEach("a file", () => {
  test("that is no database is reported by its path, and not written to", async () => {
    const [path, text] = [join(scratch(), "notes.txt"), "These are my notes.\n".repeat(100)];
    writeFileSync(path, text);
    const { agent, provider } = payer();
    const error = await failureOf(agent.step("go", { store: open(`sqlite:${path}`) }));
    expect(error).toMatchObject({ code: "invalid_state", message: expect.stringContaining(`${path} is damaged`) });
    expect([readFileSync(path, "utf8"), provider.requests]).toEqual([text, []]);
  });

  test("whose pages are overwritten is reported", async () => {
    const path = join(scratch(), "runs.db");
    const { agent, pay, at, decisions } = await pausedIn(`sqlite:${path}`);
    await at.store.close();
    const copy = `${path}.copy`;
    writeFileSync(copy, readFileSync(path).fill(0xff, 4096));
    const error = await failureOf(resume(agent, { ...at, store: open(`sqlite:${copy}`), decisions }));
    expect([error.code, pay.runs]).toEqual(["invalid_state", 0]);
  });
}, ["sqlite"]);
