import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import mysql from "mysql2/promise";
import pg from "pg";
import { describe, onTestFinished } from "vitest";
import { runStores } from "../../src/store/index.js";
import { loadSqlite } from "../../src/store/sqlite-engine.js";

export type Kind = "sqlite" | "postgres" | "mysql";
export const SERVERS = ["postgres", "mysql"] as const;

/** Of a superuser. Without one, the tests of that server are skipped. */
const URLS = { postgres: process.env.SPINEAGENT_POSTGRES_URL, mysql: process.env.SPINEAGENT_MYSQL_URL };

export function describeEach(
  title: string,
  body: (kind: Kind) => void,
  kinds: readonly Kind[] = ["sqlite", ...SERVERS],
) {
  for (const kind of kinds) describe.skipIf(kind !== "sqlite" && !URLS[kind])(`${kind}: ${title}`, () => body(kind));
}

/** A folder that lasts as long as the test. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "spineagent-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A store that is closed when the test ends. */
export function open(spec: string, options = {}) {
  const store = runStores.make(spec, options);
  onTestFinished(() => store.close());
  return store;
}

/** Runs one statement on a connection of its own. */
export async function query(spec: string, statement: string) {
  if (spec.startsWith("sqlite:")) {
    const handle = (await loadSqlite()).open(spec.slice("sqlite:".length));
    try {
      return handle.prepare(statement).all();
    } finally {
      handle.close();
    }
  }
  if (spec.startsWith("mysql:")) {
    const connection = await mysql.createConnection(spec);
    return (await connection.query(statement).finally(() => connection.end()))[0];
  }
  const client = new pg.Client(spec);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

/** The spec of an empty database that lasts as long as the test. */
export async function freshDatabase(kind: Kind): Promise<string> {
  if (kind === "sqlite") return `sqlite:${join(scratch(), "runs.db")}`;
  const [server, name] = [URLS[kind] as string, `spineagent_${randomUUID().replaceAll("-", "")}`];
  await query(server, `create database ${name}`);
  onTestFinished(async () => {
    await query(server, `drop database ${name}${kind === "postgres" ? " with (force)" : ""}`);
  }, 60_000);
  return changed(server, { pathname: `/${name}` });
}

export const changed = (url: string, parts: Partial<URL>): string => Object.assign(new URL(url), parts).href;
