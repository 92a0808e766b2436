import { spawn, spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { MAIN } from "./command.fixture.js";

const RELAY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** The interpreter itself, since a version manager's shim needs the developer's environment. */
const probe = spawnSync("python3", [
  "-c",
  "import pty, sys; assert sys.version_info >= (3, 10); print(sys.executable)",
]);
export const PYTHON = probe.status === 0 ? String(probe.stdout).trim() : undefined;

/** Starts the built command on a pseudo-terminal. */
export function atTerminal(args: readonly string[], cwd: string) {
  const child = spawn(PYTHON ?? "python3", ["-c", RELAY, process.execPath, MAIN, ...args], { cwd, env: {} });
  onTestFinished(() => void child.kill("SIGKILL"));
  let screen = "";
  let read = 0;
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    screen += text;
  });
  const ended = new Promise<{ code: number | null; screen: string }>((resolve) =>
    child.on("close", (code) => resolve({ code, screen })),
  );
  /** Types `keys` once `prompt` has appeared anew. */
  const reply = (prompt: string, keys: string) =>
    new Promise<void>((resolve, reject) => {
      const look = () => {
        if (!screen.includes(prompt, read)) return;
        read = screen.length;
        child.stdout.off("data", look);
        child.stdin.write(keys, () => resolve());
      };
      child.stdout.on("data", look);
      look();
      void ended.then(() => reject(new Error(`The command ended without showing "${prompt}":\n${screen}`)));
    });
  return { reply, ended };
}
