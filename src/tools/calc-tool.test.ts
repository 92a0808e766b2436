import fc from "fast-check";
import { expect, test } from "vitest";
import { CalcTool, EchoTool } from "../index.js";

const calc = async (expression) => (await new CalcTool().run(expression)).output;

test.each([
  ["6/2", "3"],
  ["2 + 3 * 4", "14"],
  ["(2 + 3) * 4", "20"],
  ["10 - 4 - 3", "3"],
  ["2 ** 3 ** 2", "512"],
  ["-2 ** 2", "-4"],
  ["2 ** -1", "0.5"],
  ["- -+3", "3"],
  ["-7 % 3", "-1"],
  ["0.1 + 0.2", "0.3"],
  ["1/3", "0.3333333333333333"],
  ["-0", "0"],
  ["1e3 + .5", "1000.5"],
  ["2 ** 53", "9007199254740992"],
  ["2 ** 53 - 1", "9007199254740991"],
  [`1${"+1".repeat(20_000)}`, "20001"],
])("calc (%#)", async (expression, output) => {
  expect(await calc(expression)).toBe(output);
});

test.each([
  ["1/0", "Division by zero"],
  ["1 % 0", "Division by zero"],
  ["0 ** -1", "Division by zero"],
  ["9**9**9", "too large"],
  ["1e999", "too large"],
  ["(-8) ** 0.5", "not a real number"],
  [`${"(".repeat(10_000)}1${")".repeat(10_000)}`, "nested too deeply"],
  [`${"-".repeat(10_000)}1`, "nested too deeply"],
  [`${"1**".repeat(10_000)}1`, "nested too deeply"],
  ["1".repeat(200_000), "over 100000 characters"],
  ["", "Expected a number, but found the end"],
  ["(1", 'Expected ")"'],
  ["2 ^ 3", 'found "^" at character 3'],
  ["1,000", 'found ","'],
  ["process.exit(1)", 'found "p"'],
  [5, "must be a string"],
])("calc refuses (%#)", async (expression, message) => {
  await expect(calc(expression)).rejects.toThrow(message);
});

test("calc agrees with a tree of whole numbers", async () => {
  const apply = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b };
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.integer({ min: -50, max: 50 }).map((n) => ({ text: `${n}`, value: n })),
      fc.tuple(tie("tree"), fc.constantFrom("+", "-", "*"), tie("tree")).map(([a, sign, b]) => ({
        text: `(${a.text} ${sign} ${b.text})`,
        value: apply[sign](a.value, b.value),
      })),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(tree, async ({ text, value }) => (await calc(text)) === `${value}`),
    { seed: 1 },
  );
});

test("echo returns its input and names itself", async () => {
  expect(await new EchoTool().run("hi")).toEqual({ tool: "echo", output: "hi" });
});
