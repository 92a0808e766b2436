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
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value ?? null).replace(CONTROL, (character) => character.split("").map(escaped).join(""));
}
