import type { JsonSchema } from "../core/index.js";
import { sizeRange } from "./sample-fit.js";
import { textForPattern } from "./sample-pattern.js";

const day = (n: number) => new Date(Date.UTC(2025, 0, n)).toISOString().slice(0, 10);
const clock = (n: number) => `${new Date((719 + n) * 60_000).toISOString().slice(11, 19)}Z`;

/** The nth example of each format that a pattern does not settle. Addresses are reserved ones that lead nowhere. */
const FORMATS: Readonly<Record<string, (n: number, padding: string) => string>> = {
  email: (n, padding) => `user${n}${padding}@example.invalid`,
  uri: (n, padding) => `https://example.invalid/${n}${padding}`,
  url: (n, padding) => `https://example.invalid/${n}${padding}`,
  hostname: (n, padding) => `host${n}${padding}.invalid`,
  ipv4: (n) => `192.0.2.${n % 256}`,
  ipv6: (n) => `2001:db8::${n}`,
  cidrv6: (n) => `2001:db8::${n}/128`,
  uuid: (n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`,
  date: day,
  time: clock,
  "date-time": (n) => `${day(n)}T${clock(1)}`,
  duration: (n) => `P${n}D`,
  emoji: (n, padding) => String.fromCodePoint(0x1f600 + (n % 64)).repeat(1 + padding.length),
  "json-pointer": (n, padding) => `/${n}${padding}`,
  jwt: (n, padding) => `eyJhbGciOiJIUzI1NiJ9.e30.${n}${padding}`,
  credit_card: () => "4242424242424242",
  iban: () => "GB82WEST12345698765432",
};

/** Proposes the format's example or else the field's `name`, then text made from the patterns. */
export function* strings(all: readonly JsonSchema[], name: string): Generator<string> {
  const [least, most] = sizeRange(all, "Length");
  if (least > most) return;
  const missing = (text: string) => Math.max(0, least - [...text].length);
  const format = all.map((schema) => String(schema.format)).find((known) => Object.hasOwn(FORMATS, known));
  const example = format && FORMATS[format];
  const patterns = all.flatMap(({ pattern }) => (typeof pattern === "string" ? [pattern] : []));
  const place = (pattern: string) => Number(pattern.endsWith("$")) - Number(pattern.startsWith("^"));
  patterns.sort((a, b) => place(a) - place(b));

  for (let n = 1; ; n++) {
    const suffix = n === 1 ? "" : n.toString(36);
    if (example) yield example(n, "x".repeat(missing(example(n, ""))));
    else yield (name.slice(0, Math.max(0, most - suffix.length)) + suffix).padEnd(least, "x");
    for (const pattern of patterns) yield textForPattern(pattern, n, least);
    // Patterns that each fix one part, such as a start and an end, are met side by side.
    const pieces = patterns.map((pattern) => textForPattern(pattern, n, 0));
    const padding = suffix.padEnd(missing(pieces.join("")), "x");
    if (pieces.length > 0) yield* [pieces.join("") + padding, pieces.toSpliced(-1, 0, padding).join("")];
  }
}
