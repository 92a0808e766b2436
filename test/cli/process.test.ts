import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { expect, test } from "vitest";
import { launch, launchAgent, MAIN, runAgent } from "./command.fixture.js";

const KEEP_ALIVE = "setInterval(() => {}, 1000);";
const SIZE = 4_000_000;
const LARGE = `${KEEP_ALIVE} export default new FunctionAgent("a", () => "x".repeat(${SIZE}))`;
const unix = test.skipIf(process.platform === "win32");

unix("SIGINT cancels a run whose tool ignores its signal", async () => {
  const { child, printed, ended } = launchAgent(
    `${KEEP_ALIVE} export default new FunctionCallingAgent("root",
      new ScriptedProvider([{ toolCalls: [{ name: "stuck", arguments: {} }] }]),
      [functionTool({ name: "stuck", description: "", parameters: { type: "object" }, run: (_input, { signal }) => {
        signal.addEventListener("abort", () => console.error("told to stop"));
        return new Promise(() => console.error("working"));
      } })])`,
    "--json",
  );
  await printed("stderr", "working");
  child.kill("SIGINT");
  const { code, stdout, stderr } = await ended;
  expect(code).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({ status: "cancelled", agent: "root", error: { code: "cancelled" } });
  expect(stderr).toContain("told to stop");
});

unix("SIGINT ends the wait for standard input", async () => {
  const { child, ended } = launch(["run", "-"]);
  // More than a pipe holds, so the write ends only once the command is reading.
  await new Promise((written) => child.stdin.write("x".repeat(SIZE), written));
  child.kill("SIGINT");
  expect(await ended).toEqual({ code: 130, stdout: "", stderr: "error (cancelled): Interrupted.\n" });
});

unix("SIGINT ends the wait for a module to load", async () => {
  const { child, printed, ended } = launchAgent(`${KEEP_ALIVE} await new Promise(() => console.error("loading"));`);
  await printed("stderr", "loading");
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
});

test("the process ends though the module left a timer and a socket open", async () => {
  const ending = await runAgent(`import { createServer } from "node:net";
    createServer().listen(0, "127.0.0.1"); ${KEEP_ALIVE} export default new FunctionAgent("a", () => "done")`);
  expect(ending).toMatchObject({ code: 0, stdout: "done\n" });
});

test("an agent that can never finish is a failure with a reason", async () => {
  const ending = await runAgent('export default new FunctionAgent("a", () => new Promise(() => {}))');
  expect(ending).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("nothing is left to settle") });
});

test("large output waits for a reader that starts only after the run has ended", async () => {
  const { child, printed, ended } = launchAgent(
    `${LARGE}; process.stdin.once("data", () => console.error("waiting"));`,
  );
  child.stdout.pause();
  await printed("stderr", "completed");
  child.stdin.write("still there?");
  await printed("stderr", "waiting");
  child.stdout.resume();
  const { code, stdout } = await ended;
  expect([code, stdout.length]).toEqual([0, SIZE + 1]);
});

test.each([
  ["a large answer", LARGE],
  [
    "a model that never stops",
    `export default new LlmAgent("a", { name: "endless", chat() {}, async *stream() {
      for (;;) yield await new Promise((go) => setImmediate(go, { choices: [{ index: 0, delta: { content: "more " } }] }));
    } })`,
  ],
])("a reader that leaves during %s ends the command quietly", async (_what, module) => {
  const { child, ended } = launchAgent(module);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await ended).toMatchObject({ code: 0, stderr: expect.stringMatching(/^(?:\[a\] [a-z ]+\n)+$/) });
});

test("a closed standard error does not cost the answer", async () => {
  const { child, ended } = launch(["run", "calc: 2+3", "--tool", "calc"]);
  child.stderr.destroy();
  expect(await ended).toMatchObject({ code: 0, stdout: "5\n" });
});

test.runIf(existsSync("/dev/full"))("an answer that cannot be written is a failure", () => {
  const full = openSync("/dev/full", "w");
  const ending = spawnSync(process.execPath, [MAIN, "run", "hi"], { env: {}, stdio: ["ignore", full, "pipe"] });
  closeSync(full);
  expect(ending.status).toBe(1);
  expect(String(ending.stderr)).toContain("Could not write to standard output");
});
