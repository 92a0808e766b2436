import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { conformanceServer } from "./conformance-server.fixture.js";

const NODE_24 = process.env.SPINEAGENT_NODE24 ?? "";
const SUITE = fileURLToPath(new URL("../../node_modules/@modelcontextprotocol/conformance", import.meta.url));

/** Scored checks that may fail or warn, as `scenario:check`, each with its reason. */
const EXPECTED_FAILURES: Record<string, string> = {};

function scoredScenarios(revision: string): string[] {
  const requirements = readFileSync(join(SUITE, "requirements", `${revision}.yaml`), "utf8");
  return /^server:\n((?: +- .+\n)+)/m.exec(requirements)?.[1].match(/[\w/-]{2,}/g) ?? [];
}

test.runIf(NODE_24).each([
  ["v2", "2025-11-25", 30],
  ["v2", "2026-07-28", 37],
  ["v1", "2025-11-25", 30],
] as const)(
  "on SDK %s, the official suite for %s passes its %d scored scenarios",
  { timeout: 240_000 },
  async (sdk, revision, count) => {
    const server = conformanceServer({ sdk });
    const folder = mkdtempSync(join(tmpdir(), "spineagent-conformance-"));
    onTestFinished(() => server.close().finally(() => rmSync(folder, { recursive: true, force: true })));
    const { url } = await server.listen();

    const args = [join(SUITE, "dist/index.js"), "server", "--url", url, "--requirements", revision, "-o", folder];
    // Its exit code does not tell a warning from a pass, so the verdict is read from its reports.
    const { stderr } = await promisify(execFile)(NODE_24, args, { cwd: folder, maxBuffer: 2 ** 26 }).catch(
      (error) => error,
    );

    const scenarios = scoredScenarios(revision);
    const faults = scenarios.flatMap((scenario) => {
      const report = readdirSync(folder).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
      if (!report) return [[scenario, `It did not run. ${stderr}`]];
      const checks = JSON.parse(readFileSync(join(folder, report, "checks.json"), "utf8"));
      if (!checks.some(({ status }) => status === "SUCCESS")) checks.push({ id: "any", status: "FAILURE" });
      return checks
        .filter(({ status }) => ["FAILURE", "WARNING"].includes(status))
        .map(({ id, errorMessage }) => [`${scenario}:${id}`, errorMessage]);
    });
    expect(scenarios).toHaveLength(count);
    expect(faults.filter(([check]) => !(check in EXPECTED_FAILURES))).toEqual([]);
  },
);
