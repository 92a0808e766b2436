const NAME_LENGTH = 64;

/** What can move the cursor, restyle the terminal, or hide or reorder text. */
const CONTROL = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** A name that a model may have written, as a short piece of one line. */
export function printableName(name: string): string {
  const clean = String(name).replace(CONTROL, "");
  return clean.length > NAME_LENGTH ? `${clean.slice(0, NAME_LENGTH)}...` : clean;
}

/** A message that may quote a model or a server. It keeps its lines. */
export function printableText(text: string): string {
  return text.replace(CONTROL, (character) => (character === "\n" || character === "\t" ? character : ""));
}

/** Escapes instead of removing: whoever approves an input must see all of it. */
export function printableJson(value: unknown): string {
  return printableLine(JSON.stringify(value ?? null));
}

/** All of a text on one line, with its control characters escaped. */
export function printableLine(text: string): string {
  return String(text).replace(CONTROL, escaped);
}

/** Text to be read as it was written. It keeps its lines, and the joiners that emoji and some scripts need. */
export function printableProse(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escaped);
}

function escaped(character: string): string {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  return units.map((unit) => `\\u${unit}`).join("");
}
