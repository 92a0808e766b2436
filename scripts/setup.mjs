// Makes a clone ready to run: installs what the lockfile names unless it is all there, then builds.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

// By version, not by time: npm runs this at the end of its own install too, just after it writes the lockfile.
const isMissing = ([folder, { version, optional }]) =>
  folder !== "" && !optional && readJson(`${folder}/package.json`)?.version !== version;

if (Object.entries(readJson("package-lock.json").packages).some(isMissing)) {
  console.error("Installing dependencies...");
  // The flags of the npm command above this script, such as `npm pack --dry-run`, reach this one unless undone.
  const flags = "--include=dev --ignore-scripts --no-dry-run --no-global --no-json --no-audit --no-fund";
  execSync(`npm ci ${flags} --loglevel=error`, { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
