import { UsageError } from "./usage-error.js";

/** Gives the same text however an editor or a shell saved it: encoding, byte-order mark, line ends, blank edges. */
export function decodeText(bytes: Buffer): string {
  const text = decode(bytes);
  // An older encoding cannot be told from its bytes, and a wrong guess would change the task silently.
  if (text === undefined) throw new UsageError("Standard input is not UTF-8 or UTF-16 text. Save the task as UTF-8.");
  if (text.includes("\0")) {
    throw new UsageError(
      "Standard input holds a NUL character, as binary files do. Save the task as plain UTF-8 text.",
    );
  }
  // Files that were joined have a mark at the start of each. DOS ends a file with Ctrl+Z.
  const lines = text.replace(/\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
  const body = (lines.endsWith("\x1a") ? lines.slice(0, -1) : lines).trimEnd();
  return body.slice(body.lastIndexOf("\n", body.search(/\S/)) + 1);
}

function decode(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function encodingOf(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe") return "utf-16le";
  if (mark === "feff") return "utf-16be";
  // With no mark, UTF-16 shows by the zero half of its Latin letters, digits and spaces.
  const head = bytes.subarray(0, 4096);
  const mostlyZero = (half: number) =>
    head.filter((byte, at) => byte === 0 && at % 2 === half).length > head.length / 4;
  if (mostlyZero(1)) return "utf-16le";
  return mostlyZero(0) ? "utf-16be" : "utf-8";
}
