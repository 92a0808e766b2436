import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import mysql from "mysql2";
import mysqlPromises from "mysql2/promise";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { InMemoryRunStore } from "../../src/index.js";
import { failureOf } from "../../src/runs.fixture.js";
import { runStores } from "../../src/store/index.js";
import { changed, describeEach, freshDatabase, open, query, SERVERS, scratch } from "./databases.js";
import { printed } from "./payer.js";

const LEASE = { agent: "a", leaseMs: 600_000 };
const refusalOf = (spec, options = {}) => failureOf((async () => runStores.make(spec, options))());

test("the stores are listed once each, and memory is the one from the root import", () => {
  expect(runStores.names()).toEqual(["memory", "mysql", "postgres", "sqlite"]);
  expect(runStores.make("memory")).toBeInstanceOf(InMemoryRunStore);
});

test.each([
  ["an absolute path", (path) => [`sqlite:${path}`]],
  ["a relative path", (path) => [`sqlite:./${relative(".", path)}`]],
  ["two slashes and an absolute path", (path) => [`sqlite://${path}`]],
  ["two slashes and a relative path", (path) => [`sqlite://${relative(".", path)}`]],
  ["a file URL", (path) => [`sqlite:${pathToFileURL(path)}`]],
  ["file: and a relative path", (path) => [`sqlite:file:${relative(".", path)}`]],
  ["capitals and spaces", (path) => [` SQLite: ${path} `]],
  ["the path option", (path) => ["sqlite", { path }]],
])("SQLite makes its folder and file, on first use, from %s", async (_form, write) => {
  const path = join(scratch(), "new folder", "北京 runs.db");
  const store = open(...write(path));
  expect(existsSync(path)).toBe(false);
  await store.claim("r", LEASE);
  expect(await open("sqlite", { path }).list()).toMatchObject([{ runId: "r" }]);
});

test("sqlite::memory: is a database of its own, with no file", async () => {
  const [one, other] = [open("sqlite::memory:"), open("sqlite::memory:")];
  await one.claim("r", LEASE);
  expect([(await one.list()).length, await other.list(), existsSync(":memory:")]).toEqual([1, [], false]);
});

test.each([
  ["sqlite", {}, /needs a file/],
  ["sqlite://", {}, /needs a file/],
  ["sqlite", { path: 7 }, /needs a file/],
  ["sqlite:runs.db", { synchronous: "off" }, /"full" or "normal"/],
  ["postgres", {}, /either a URL.*or { pool }/],
  ["postgres", { url: 7 }, /cannot be read/],
  ["postgres", { connectionString: "postgres://u:secret@127.0.0.1/db" }, /Did you mean url/],
  ["postgres://u:secret@127.0.0.1/db", { pool: new pg.Pool() }, /either a URL/],
  ["postgres:u:secret@127.0.0.1/db", {}, /cannot be read/],
  ["postgres://u:se/cret@127.0.0.1/db", {}, /percent-encode/],
  ["postgres://u:12/secret@127.0.0.1/db", {}, /percent-encode/],
  ["mysql://u:12#secret@127.0.0.1/db", {}, /percent-encode/],
  ["postgres", { pool: new pg.Client() }, /not a single connection/],
  ["mysql", { pool: new pg.Pool() }, /must be a mysql pool/],
])("%s is refused at once, with a remedy and no password (%#)", async (spec, options, remedy) => {
  const error = await refusalOf(spec, options);
  expect(error).toMatchObject({ code: "invalid_config", message: expect.stringMatching(remedy) });
  expect(printed(error)).not.toContain("cret");
});

test.each([
  "postgres://u@/db?host=/run/postgresql",
  "postgres:///db",
  "postgres://[::1]/db?user=a@b",
  "mysql://u:p@ss@127.0.0.1/db",
])("%s is accepted", (spec) => expect(() => runStores.make(spec)).not.toThrow());

describeEach(
  "a server",
  (kind) => {
    test("is reached by its URL, by the other scheme, after the name, and by the option", async () => {
      const url = await freshDatabase(kind);
      await open(url).claim("r", LEASE);
      const alias = url.replace(/^\w+/, { postgres: "postgresql", mysql: "mariadb" }[kind]);
      const setting = (url.includes("?") ? "&" : "?") + { postgres: "sslmode=disable", mysql: "charset=utf8mb4" }[kind];
      for (const store of [open(alias), open(`${kind}:${url}`), open(kind, { url }), open(url + setting)]) {
        expect(await store.list()).toMatchObject([{ runId: "r" }]);
      }
    });

    test("serves a user who may not change tables, and whose password needs encoding", async ({ skip }) => {
      const url = await freshDatabase(kind);
      const mayGrant = kind === "postgres" || JSON.stringify(await query(url, "show grants")).includes("GRANT OPTION");
      skip(!mayGrant, "The user in SPINEAGENT_MYSQL_URL may not grant rights.");
      await open(url).list();
      const name = new URL(url).pathname.slice(1);
      const [username, password] = [name.slice(0, 30), "dummy@/#%:"];
      const user = kind === "mysql" ? `${username}@'127.0.0.1'` : username;
      await query(url, `create user ${user} ${kind === "mysql" ? "identified by" : "password"} '${password}'`);
      onTestFinished(async () => {
        if (kind === "postgres") await query(url, `drop owned by ${user}`);
        await query(url, `drop user ${user}`);
      });
      const tables = kind === "mysql" ? `${name}.*` : "all tables in schema public";
      await query(url, `grant select, insert, update, delete on ${tables} to ${user}`);

      const store = open(changed(url, { username, password: encodeURIComponent(password) }));
      await store.append(await store.claim("r", LEASE), ["entry"], 0);
      expect((await store.load("r")).entries).toEqual(["entry"]);
    });
  },
  SERVERS,
);

describeEach(
  "a single connection",
  (kind) => {
    test("is refused in place of a pool", async () => {
      const url = await freshDatabase(kind);
      const [plain, promised] = [mysql.createConnection(url), await mysqlPromises.createConnection(url)];
      onTestFinished(() => Promise.all([plain.promise().end(), promised.end()]));
      for (const pool of [plain, promised]) expect((await refusalOf(kind, { pool })).message).toContain("not a single");
    });
  },
  ["mysql"],
);

describeEach("close()", (kind) => {
  test("lets the calls in flight end, can be repeated, and refuses later calls", async () => {
    const store = open(await freshDatabase(kind));
    const [lease] = await Promise.all([store.claim("r", LEASE), store.close(), store.close()]);
    expect([lease.runId, (await failureOf(store.list())).code]).toEqual(["r", "closed"]);
  });
});
