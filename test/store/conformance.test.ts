import mysql from "mysql2";
import mysqlPromises from "mysql2/promise";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { runConformance, STORE_INVARIANTS } from "../../src/conformance/index.js";
import { tick } from "../../src/runs.fixture.js";
import { runStores } from "../../src/store/index.js";
import { describeEach, freshDatabase, open, query } from "./databases.js";

const SLOW = 120_000;

async function faultsOf(spec, options = {}) {
  const subject = { make: () => runStores.make(spec, options), teardown: (store) => store.close() };
  const { results } = await runConformance(STORE_INVARIANTS, { subject }, { timeoutMs: 60_000 });
  return results.filter(({ status }) => status !== "passed");
}

describeEach("STORE_INVARIANTS", (kind) => {
  test("hold beside another run, and leave no row behind", { timeout: SLOW }, async () => {
    const spec = await freshDatabase(kind);
    const store = open(spec);
    await store.append(await store.claim("theirs", { agent: "a", leaseMs: 600_000 }), ["kept"], 0);
    expect(await faultsOf(spec)).toEqual([]);
    expect(await store.list()).toMatchObject([{ runId: "theirs", busy: true }]);
    expect(await query(spec, "select position from spineagent_batches")).toEqual([{ position: 0 }]);
  });

  test("runners that claim, write, release and delete all at once meet only run_busy", { timeout: SLOW }, async () => {
    const spec = await freshDatabase(kind);
    const errors = new Set();
    const work = async (store, worker) => {
      for (let round = 0; round < 40; round++) {
        const runId = `run-${(worker + round) % 3}`;
        try {
          const lease = await store.claim(runId, { agent: "a", leaseMs: 600_000 });
          await tick();
          const { length } = (await store.load(runId)).entries;
          await Promise.all([store.append(lease, [length], length), store.renew(lease, 600_000)]);
          await store.release(lease, "paused");
          await store.delete(runId);
        } catch (error) {
          errors.add(error.code === "run_busy" ? error.code : error.message);
        }
      }
    };
    await Promise.all(Array.from({ length: 8 }, (_item, worker) => work(open(spec), worker)));
    expect([...errors]).toEqual(["run_busy"]);
  });
});

describeEach(
  "the application's pool",
  (kind) => {
    test("keeps the invariants with one connection, and is left open", { timeout: SLOW }, async () => {
      const pool = new pg.Pool({ connectionString: await freshDatabase(kind), max: 1 });
      onTestFinished(() => pool.on("error", () => {}).end());
      expect(await faultsOf(kind, { pool })).toEqual([]);
      expect((await pool.query("select 1 as one")).rows).toEqual([{ one: 1 }]);
    });

    test("keeps the invariants when its transactions are serializable", { timeout: SLOW }, async () => {
      const options = "-c default_transaction_isolation=serializable";
      const pool = new pg.Pool({ connectionString: await freshDatabase(kind), options });
      onTestFinished(() => pool.on("error", () => {}).end());
      expect(await faultsOf(kind, { pool })).toEqual([]);
    });
  },
  ["postgres"],
);

describeEach(
  "the application's pool",
  (kind) => {
    test("with callbacks keeps the invariants on one connection, and is left open", { timeout: SLOW }, async () => {
      const pool = mysql.createPool({ uri: await freshDatabase(kind), connectionLimit: 1 });
      onTestFinished(() => pool.promise().end());
      expect(await faultsOf(kind, { pool })).toEqual([]);
      expect((await pool.promise().query("select 1 as one"))[0]).toEqual([{ one: 1 }]);
    });

    test("with promises keeps the invariants under unusual settings, and is left open", { timeout: SLOW }, async () => {
      const pool = mysqlPromises.createPool({
        uri: await freshDatabase(kind),
        charset: "latin1_swedish_ci",
        flags: ["-FOUND_ROWS"],
        namedPlaceholders: true,
        supportBigNumbers: true,
        bigNumberStrings: true,
      });
      pool.pool.on("connection", (connection) =>
        connection.query("set sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', time_zone = '+09:00'"),
      );
      onTestFinished(() => pool.end());
      expect(await faultsOf(kind, { pool })).toEqual([]);
      expect((await pool.query("select 'open' as state"))[0]).toEqual([{ state: "open" }]);
    });
  },
  ["mysql"],
);
