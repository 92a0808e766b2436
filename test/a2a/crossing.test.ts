import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { supervisorOf } from "../../examples/crossing/supervisor.js";

const EXAMPLE = join(import.meta.dirname, "../../examples/crossing");
const folder = mkdtempSync(join(tmpdir(), "crossing-"));
const ledger = join(folder, "ledger.txt");
const refundsOf = (order) => readFileSync(ledger, "utf8").split(`${order}\n`).length - 1;

writeFileSync(ledger, "");
const billing = fork(join(EXAMPLE, "billing.ts"), [ledger], { execArgv: ["--import", "tsx"], silent: true });
const started = once(billing, "message");
const closed = once(billing, "exit");
let url: string;

beforeAll(async () => {
  [url] = await started;
}, 60_000);

afterAll(async () => {
  billing.stdin.end();
  await closed;
  rmSync(folder, { recursive: true });
});

/** Each decision goes to a new supervisor, which knows only the saved state. */
async function pause(order) {
  const task = `Refund order ${order}.`;
  const { pending, state } = await supervisorOf(url).step(task);
  expect(pending).toMatchObject([{ kind: "approval", tool: "refund", input: { order } }]);
  expect(refundsOf(order)).toBe(0);
  return (approved) =>
    supervisorOf(url).step(task, {
      resume: JSON.parse(JSON.stringify(state)),
      decisions: { [pending[0].id]: { approved } },
    });
}

test("an approved tool runs exactly once, even if the approval is given twice", async () => {
  const decide = await pause("A1");
  expect((await decide(true)).output).toBe("Billing says: Order A1 is refunded.");
  await decide(true);
  expect(refundsOf("A1")).toBe(1);
});

test("a denied tool never runs, even if an approval follows", async () => {
  const decide = await pause("B2");
  expect((await decide(false)).output).toBe("Billing says: The refund was not made.");
  await decide(true);
  expect(refundsOf("B2")).toBe(0);
});

test("the example runs under tsx and leaves no process behind", async () => {
  // Its descendants share its standard error, so this resolves only once they have all gone.
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", join(EXAMPLE, "main.ts")]);
  expect(stdout).toBe(readFileSync(join(EXAMPLE, "main.out"), "utf8"));
}, 60_000);
