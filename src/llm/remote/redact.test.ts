import { expect, test } from "vitest";
import { redactor } from "./redact.js";

test.each([
  ["a+b/c=d(e", "?key=a%2Bb%2Fc%3Dd(e or a+b/c=d(e", "?key=[redacted] or [redacted]"],
  ["x", "max of x", "max of [redacted]"],
  [undefined, "Key sk-abc***********wxyz.", "Key [redacted]."],
  ["", "Bearer abcdefghijklmnopqrstuvwxyz", "[redacted]"],
])("with the key %j, %j is cleaned", (key, text, cleaned) => {
  expect(redactor([key])(text)).toBe(cleaned);
});
