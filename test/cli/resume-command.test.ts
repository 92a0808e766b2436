import { expect, test } from "vitest";
import { resumeCommand } from "../../src/cli/resume-command.js";
import { InMemoryRunStore } from "../../src/core/index.js";

const commandFor = (spec: string, { fromEnvironment = false, runId = "r1" } = {}) =>
  resumeCommand({ store: new InMemoryRunStore(), spec, fromEnvironment, lasting: true, exists: true }, runId)();

test.each([
  ["postgres://ann:hunter2@db:5432/runs", "postgres://ann@db:5432/runs"],
  ["postgres:postgresql://ann:a@hunter2@db/runs", "postgres:postgresql://ann@db/runs"],
  ["postgres://ann:hunter2@/runs?host=/tmp", "postgres://ann@/runs?host=/tmp"],
  ["postgres://db:5432/runs?p%61ssword=a@hunter2&sslmode=require", "postgres://db:5432/runs?sslmode=require"],
  ['mysql://db/runs?ssl={"passphrase":"hunter2"}', "mysql://db/runs"],
])("the command for %s has no password", (spec, shown) => {
  expect(commandFor(spec)).toContain(shown);
  expect(commandFor(spec)).not.toContain("hunter2");
});

test("a URL with a password stays in the environment that it came from", () => {
  expect(commandFor("mysql://ann:hunter2@db/runs", { fromEnvironment: true })).toBe("  spineagent runs resume r1\n");
});

test("an id's control characters are written as the shell's escapes", () => {
  expect(commandFor("sqlite:/a.db", { runId: "a\x1b" })).toContain("resume $'\\x61\\x1b' --store");
});
