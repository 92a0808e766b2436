/** An environment variable, or `undefined` when it is blank or the runtime has no environment to read. */
export function readEnv(name: string): string | undefined {
  try {
    return globalThis.process?.env?.[name]?.trim() || undefined;
  } catch {
    // Deno throws without --allow-env.
    return undefined;
  }
}

/** The headers in a variable such as `OPENAI_CUSTOM_HEADERS`, one `name: value` to a line. */
export function envHeaders(variable: string): [name: string, value: string][] {
  return (readEnv(variable) ?? "").split("\n").flatMap((line) => {
    const colon = line.indexOf(":");
    return colon < 0 ? [] : [[line.slice(0, colon).trim(), line.slice(colon + 1).trim()]];
  });
}
