import { expect, test } from "vitest";
import { spineagent } from "./command.fixture.js";

const TASK = "  Café 😀\n\nsecond line";
const WINDOWS = `${TASK.replaceAll("\n", "\r\n")}\r\n`;
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const LIMIT = 10 * 2 ** 20;

/** A task with no tool line is answered as it is. */
const read = (input: string | Buffer, ...flags: string[]) =>
  spineagent(["run", "--tool", "echo", "-", ...flags], { input });

test.each([
  ["plain UTF-8", TASK],
  ["blank lines around it", `\n \n${TASK}\n\n`],
  ["a byte-order mark and CRLF", `\uFEFF${WINDOWS}`],
  ["a mark on each of two joined files", `\uFEFF${TASK.replace("second", "\uFEFFsecond")}`],
  ["CR alone", TASK.replaceAll("\n", "\r")],
  ["a closing Ctrl+Z", `${WINDOWS}\x1a`],
  ["UTF-16 from PowerShell", utf16(`\uFEFF${WINDOWS}`)],
  ["big-endian UTF-16", utf16(`\uFEFF${WINDOWS}`).swap16()],
  ["UTF-16 with no mark", utf16(WINDOWS)],
  ["big-endian UTF-16 with no mark", utf16(WINDOWS).swap16()],
])("standard input with %s is the same task", async (_form, input) => {
  expect(JSON.parse((await read(input, "--json")).stdout).messages[0]).toEqual({ role: "user", content: TASK });
});

test.each([
  ["nothing", "", "The task is empty"],
  ["only a mark and a line end", "\uFEFF\r\n", "The task is empty"],
  ["an older encoding", Buffer.from("Café au lait", "latin1"), "Save the task as UTF-8"],
  ["binary data", "PK\x03\x04\0\0 an archive of some length", "holds a NUL character"],
  ["a byte over the limit", "x".repeat(LIMIT + 1), "over 10 MiB"],
])("standard input with %s is bad usage", async (_form, input, message) => {
  expect(await read(input)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("standard input at the limit is read whole", async () => {
  const { code, stdout } = await read("x".repeat(LIMIT));
  expect([code, stdout.length]).toEqual([0, LIMIT + 1]);
});
