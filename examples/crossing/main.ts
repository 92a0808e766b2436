// An approval crosses three processes, with scripted models: `npx tsx examples/crossing/main.ts`.
//   supervisor.ts --A2A over HTTP--> billing.ts --MCP over stdio--> payments.ts
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { scriptPath } from "./script-path.js";
import { supervisorOf } from "./supervisor.js";

const folder = mkdtempSync(join(tmpdir(), "crossing-"));
const ledger = join(folder, "ledger.txt");
writeFileSync(ledger, "");
const refunds = () => readFileSync(ledger, "utf8").trim().replaceAll("\n", ", ") || "none";

const billing = fork(scriptPath("./billing"), [ledger], { stdio: ["pipe", "inherit", "inherit", "ipc"] });
const exited = once(billing, "exit");

try {
  const [url] = await Promise.race([once(billing, "message"), exited]);
  if (typeof url !== "string") throw new Error("The billing agent did not start.");
  const supervisor = supervisorOf(url);

  for (const [task, approved] of [
    ["Refund order A7.", true],
    ["Refund order B9.", false],
  ] as const) {
    console.log(`Task: ${task}`);
    const paused = await supervisor.step(task);
    if (paused.status !== "paused") throw new Error("The refund did not wait for approval.");
    for (const { kind, tool, input } of paused.pending) {
      console.log(`  Waiting for ${kind}: ${tool} ${JSON.stringify(input)}. Refunds so far: ${refunds()}`);
    }

    const decisions = Object.fromEntries(paused.pending.map(({ id }) => [id, { approved }]));
    const { output } = await supervisor.step(task, { resume: paused.state, decisions });
    console.log(`  ${approved ? "Approved" : "Denied"}. ${output}`);
  }
  console.log(`Refunds made: ${refunds()}`);
} finally {
  billing.stdin?.end();
  await exited;
  rmSync(folder, { recursive: true });
}
