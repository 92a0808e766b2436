import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { checkConfig } from "../../../../core/index.js";

const REFERENCE = /\$\{([^{}]*)\}/g;

/** Fills in the variables that editors allow. What a variable holds is never expanded in turn. */
export function expandVariables(
  text: string,
  env: Readonly<Record<string, string | undefined>>,
  workspaceFolder: string,
): string {
  const editor = new Map(
    Object.entries({
      workspaceFolder,
      workspaceFolderBasename: basename(workspaceFolder),
      userHome: homedir(),
      pathSeparator: sep,
      "/": sep,
    }),
  );
  return text.replace(REFERENCE, (whole, inner: string) => {
    const own = editor.get(inner);
    if (own !== undefined) return own;
    checkConfig(
      !inner.startsWith("input:"),
      `${whole} is a prompt of an editor. Put an environment variable in its place.`,
    );
    const [, name, fallback] = /^(?:env:)?([A-Za-z_][\w()]*)(?::-(.*))?$/s.exec(inner) ?? [];
    // Anything else is meant for the server, or for a shell that starts it.
    if (name === undefined) return whole;
    const set = Object.hasOwn(env, name) ? env[name] : undefined;
    const value = fallback === undefined ? set : set || fallback;
    checkConfig(
      value !== undefined,
      `The environment variable ${name} is not set. Set it, or write \${${name}:-default}.`,
    );
    return value;
  });
}
