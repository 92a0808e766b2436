import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const SCRIPT = fileURLToPath(new URL("../scripts/check-layers.mjs", import.meta.url));

function check(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "spineagent-layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
  return { status, faults: stderr.split("\n").filter(Boolean) };
}

test("what the layout allows passes", () => {
  const result = check({
    "index.ts": 'export * from "./protocol/mcp/index.js";',
    "core/a.ts": '// import "../cli/index.js"\nexport const text = `import "../cli/index.js"`; import "./b.js";',
    "core/a.test.ts": 'import "../agent/loop.js";',
    "core/a.fixture.ts": 'import "../index.js";',
    "llm/vendor/a.ts": 'import "../registry.js"; import "../../core/index.js"; await import("openai");',
    "protocol/mcp/transport/a.ts": 'import "../index.js"; import "node:http";',
    "cli/a.ts": 'import "../host/server/index.js"; await import(process.argv[2]);',
  });
  expect(result).toEqual({ status: 0, faults: [] });
});

const PLANTED = [
  ["core/plain.ts", 'import { a } from "../agent/index.js";', "not above core"],
  ["core/bare.ts", 'import "../agent/index.js";', "not above core"],
  ["core/type.ts", 'import type { A } from "../agent/index.js";', "not above core"],
  ["core/inline-type.ts", 'type A = import("../agent/index.js").A;', "not above core"],
  ["core/export.ts", 'export type { A } from "../agent/index.js";', "not above core"],
  ["core/export-all.ts", 'export * from "../agent/index.js";', "not above core"],
  ["core/dynamic.ts", 'const load = () => import("../agent/index.js");', "not above core"],
  ["core/template.ts", "await import(`../agent/index.js`);", "not above core"],
  ["core/require.ts", 'require("../agent/index.js");', "not above core"],
  ["core/equals.cts", 'import a = require("../agent/index.js");', "not above core"],
  ["core/computed.ts", 'await import("../" + name);', "is computed"],
  ["core/outside.ts", 'import "../../scripts/build.mjs";', "in no folder of the layout"],
  ["core/shipped.ts", 'import "./a.fixture.js";', "is test code"],
  ["llm/same-row.ts", 'import "../tools/index.js";', "not above llm"],
  ["agent/deep.ts", 'import "../core/errors.js";', "reaches inside core"],
  ["agent/deep-index.ts", 'import "../llm/vendor/index.js";', "reaches inside llm"],
  ["protocol/mcp/down.ts", 'import "./transport/index.js";', "not above protocol/mcp"],
  ["cli/root.ts", 'import "../index.js";', "is the root import"],
  ["cli/self.ts", 'import "spineagent/mcp";', "is the package itself"],
  ["index.ts", 'export * from "./store/index.js";', "not above index.ts"],
  ["utils/a.ts", "", "in no folder of the layout"],
  ["core-extras/a.ts", "", "in no folder of the layout"],
  ["protocol/a.ts", "", "in no folder of the layout"],
  ["stray.ts", "", "in no folder of the layout"],
] as const;

test("every planted fault is caught, once", () => {
  const { status, faults } = check(Object.fromEntries(PLANTED.map(([file, code]) => [file, code])));
  expect(status).toBe(1);
  for (const [file, , reason] of PLANTED) {
    expect(
      faults.filter((fault) => fault.startsWith(`${file}:`)),
      file,
    ).toEqual([expect.stringContaining(reason)]);
  }
});

test("a fault names its line and its import", () => {
  const { faults } = check({
    "core/a.ts": '// é😀éééééééééééééééééééééééé\n\nimport {\n  a,\n} from "../cli/index.js";\n\n\n',
  });
  expect(faults).toEqual([expect.stringContaining('core/a.ts:5: "../cli/index.js"')]);
});

test("a folder with nothing to check does not pass", () => {
  expect(check({}).status).toBe(1);
});
