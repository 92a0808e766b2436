import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { launch } from "./command.fixture.js";
import { HANGS, PAYS, PAYS_TWO_AND_ASKS, RUN, storedProject } from "./stored.fixture.js";
import { atTerminal, PYTHON } from "./terminal.fixture.js";

const UNSTORED = ["run", "go", "--agent", "agent.mjs"];
const APPROVE = "Approve? [y/n] ";

describe.skipIf(!PYTHON)("at a terminal", () => {
  test.each([
    ["with a store", RUN, "2", "Rome"],
    ["with no store", UNSTORED, "Oslo", "Oslo"],
  ])("a run %s asks about each item and goes on", async (_what, args, typed, answer) => {
    const { cwd, paid } = storedProject(PAYS_TWO_AND_ASKS);
    const { reply, ended } = atTerminal(args, cwd);
    await reply(APPROVE, "y\r");
    await reply(APPROVE, "n: Too much.\r");
    await reply("Answer: ", "3\r");
    await reply("Answer: ", `${typed}\r`);
    const { code, screen } = await ended;
    expect([code, paid()]).toEqual([0, ["ann"]]);
    expect(screen).toMatch(new RegExp(`2\\. Rome.*paid ann \\| .*Too much\\. \\| ${answer}`, "s"));
  });

  test("an empty or unclear reply approves nothing", async () => {
    const { cwd, paid } = storedProject(PAYS);
    const { reply, ended } = atTerminal(UNSTORED, cwd);
    for (const keys of ["", "yes but later", "ok", "no"]) await reply(APPROVE, `${keys}\r`);
    expect([(await ended).code, paid()]).toEqual([0, []]);
  });

  test("what was typed before the prompt is no reply", async () => {
    const { cwd, paid } = storedProject(`import { existsSync } from "node:fs"; console.error("loading");
      while (!existsSync("typed")) await new Promise((go) => setTimeout(go, 10)); ${PAYS}`);
    const { reply, ended } = atTerminal(UNSTORED, cwd);
    await reply("loading", "y\r");
    await reply("y", "");
    writeFileSync(join(cwd, "typed"), "");
    await reply(APPROVE, "n\r");
    expect([(await ended).code, paid()]).toEqual([0, []]);
  });

  test.each([
    ["Ctrl+C", "\x03", 130],
    ["Ctrl+D", "\x04", 3],
  ])("%s at a prompt leaves the run paused", async (_name, key, exitCode) => {
    const { cwd, store, paid } = storedProject(PAYS_TWO_AND_ASKS);
    const { reply, ended } = atTerminal(RUN, cwd);
    await reply(APPROVE, "y\r");
    await reply(APPROVE, key);
    expect(await ended).toEqual({ code: exitCode, screen: expect.stringMatching(/not kept.*runs resume r1/s) });
    expect([await store.load("r1"), paid()]).toMatchObject([{ status: "paused", busy: false }, []]);
  });

  test("a model's control characters never reach the screen", async () => {
    const { cwd } = storedProject(`const bad = "\\x1b[8m\\x9b\\u202e";
      export default calling([["pay", { to: bad }], ["ask_user", { question: bad, choices: [bad] }]], bad)`);
    const { reply, ended } = atTerminal(UNSTORED, cwd);
    await reply(APPROVE, "y\r");
    await reply("Answer: ", "1\r");
    const { screen } = await ended;
    expect(["\x1b[8m", "\x9b", "\u202e"].filter((raw) => screen.includes(raw))).toEqual([]);
    expect(screen.split("\\u001b[8m\\u009b\\u202e").length - 1).toBe(6);
  });

  test("a task typed for - is followed by prompts", async () => {
    const { cwd, paid } = storedProject(PAYS);
    const { reply, ended } = atTerminal(["run", "-", "--agent", "agent.mjs"], cwd);
    await reply("Type the task", "go\n\x04");
    await reply(APPROVE, "y\r");
    expect([(await ended).code, paid()]).toEqual([0, ["ann"]]);
  });

  test("--json asks nothing", async () => {
    const { cwd } = storedProject(PAYS);
    expect((await atTerminal([...RUN, "--json"], cwd).ended).code).toBe(3);
  });

  test("runs resume asks about a call that Ctrl+C left in doubt", async () => {
    const { cwd, spec, paid } = storedProject(HANGS);
    const first = launch(RUN, { cwd, env: { HANG: "1" } });
    await first.printed("stderr", "hanging");
    first.child.kill("SIGINT");
    await first.ended;
    const { reply, ended } = atTerminal(["runs", "resume", "r1", "--store", spec], cwd);
    await reply("What now?", "y\r");
    await reply("What now?", "result: settled\r");
    expect(await ended).toEqual({ code: 0, screen: expect.stringMatching(/\nsettled\r\n/) });
    expect(paid()).toEqual(["ann"]);
  });
});
