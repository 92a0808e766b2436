import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";

test("the root import loads no adapter's wire, requests or readers", async () => {
  const { metafile } = await build({
    absWorkingDir: fileURLToPath(new URL("../..", import.meta.url)),
    entryPoints: ["src/index.ts"],
    bundle: true,
    format: "esm",
    packages: "external",
    metafile: true,
    write: false,
  });
  const loaded = new Set(["src/index.ts"]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? [])
      if (kind === "import-statement") loaded.add(path);
  }
  expect(loaded).toContain("src/llm/openai/openai-compat-provider.ts");
  const lazy = /^src\/llm\/[\w-]+\/.*(?:wire|request|reader|messages|client|runtime)\.ts$/;
  expect([...loaded].filter((path) => lazy.test(path))).toEqual([]);
});
