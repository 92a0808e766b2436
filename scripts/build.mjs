// Compiles src/ into a fresh dist/.
import { execSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
execSync("npx --no-install tsc", { stdio: ["ignore", 2, 2] });
chmodSync("dist/cli/main.js", 0o755);
