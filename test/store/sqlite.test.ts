import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { resume } from "../../src/index.js";
import { approveAll, failureOf, tick } from "../../src/runs.fixture.js";
import { openSqlite } from "../../src/store/sqlite.js";
import { loadSqlite } from "../../src/store/sqlite-engine.js";
import { freshDatabase, open, scratch } from "./databases.js";
import { payer } from "./payer.js";

// The sync mode belongs to a connection, so it can be read only through the store's own.
vi.mock("../../src/store/sqlite.js", { spy: true });

const LEASE = { agent: "a", leaseMs: 600_000 };

test.each([
  [{}, 2],
  [{ synchronous: "full" }, 2],
  [{ synchronous: "normal" }, 1],
])("with %o, SQLite is in WAL mode and its sync level is %d", async (options, synchronous) => {
  await open(await freshDatabase("sqlite"), options).list();
  const { db } = vi.mocked(openSqlite).mock.settledResults.at(-1).value;
  const { rows } = await sql`select * from pragma_synchronous, pragma_journal_mode`.execute(db);
  expect(rows).toEqual([{ synchronous, journal_mode: "wal" }]);
});

test("two stores on one file in one process start together and share their runs", async () => {
  const spec = await freshDatabase("sqlite");
  const stores = [open(spec), open(spec)];
  const { agent, pay } = payer({ traits: { needsApproval: true } });
  const pauses = await Promise.all(stores.map((store) => agent.step("go", { store })));
  const ends = await Promise.all(
    pauses.map((paused, index) =>
      resume(agent, { store: stores[1 - index], runId: paused.runId, decisions: approveAll(paused) }),
    ),
  );
  expect([ends.map(({ status }) => status), pay.runs]).toEqual([["completed", "completed"], 2]);
});

test("a write waits for a lock that this same process holds, without blocking it", async () => {
  const path = join(scratch(), "runs.db");
  const store = open(`sqlite:${path}`);
  await store.list();
  const other = (await loadSqlite()).open(path);
  onTestFinished(() => other.close());
  other.prepare("begin immediate").run();
  const claiming = store.claim("r", LEASE);
  expect(await Promise.race([claiming, tick().then(() => "waiting")])).toBe("waiting");
  other.prepare("commit").run();
  expect((await claiming).runId).toBe("r");
});

test("a closed store has all its runs in the one file, which can be copied alone", async () => {
  const folder = scratch();
  const store = open(`sqlite:${join(folder, "runs.db")}`);
  await payer().agent.step("go", { store });
  await store.close();
  copyFileSync(join(folder, "runs.db"), join(folder, "copy.db"));
  expect(await open(`sqlite:${join(folder, "copy.db")}`).list()).toMatchObject([{ status: "completed" }]);
});

test("a path that is a folder is named in the error", async () => {
  const folder = scratch();
  const error = await failureOf(open(`sqlite:${folder}`).list());
  expect(error).toMatchObject({ code: "store_failed", message: expect.stringContaining(folder) });
});
