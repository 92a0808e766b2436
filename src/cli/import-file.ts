import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { isObject, messageOf, missingDependency, SpineError } from "../core/index.js";

export type Exports = Readonly<Record<string, unknown>>;

interface Tsx {
  tsImport(specifier: string, parentUrl: string): Promise<Exports>;
}

/**
 * How Node refuses TypeScript that needs compiling: enums, `./a.js` for `./a.ts`, imports of types with no `type`,
 * and `import` in a CommonJS package, which is a plain `SyntaxError`.
 */
const NEEDS_COMPILING = /^(?:SyntaxError|ERR_(?:UNKNOWN_FILE_EXTENSION|MODULE_NOT_FOUND|UNSUPPORTED_\w+))$/;

/** Imports a user's module. TypeScript loads natively where Node can, and otherwise through `tsx`. */
export async function importFile(path: string): Promise<Exports> {
  const url = pathToFileURL(path).href;
  const needsTsx = (cause: unknown) =>
    /\.(?:[cm]?ts|[jt]sx)$/.test(path) &&
    isObject(cause) &&
    [cause.name, cause.code].some((kind) => NEEDS_COMPILING.test(String(kind)));
  const failure = (cause: unknown) =>
    new SpineError("agent_failed", `Could not load ${path}: ${messageOf(cause)}`, { cause });

  let refusal: unknown;
  try {
    return await import(url);
  } catch (cause) {
    if (!needsTsx(cause)) throw failure(cause);
    refusal = cause;
  }
  const { tsImport } = await loadTsx(path, refusal);
  return tsImport(url, import.meta.url).catch((cause: unknown) => Promise.reject(failure(cause)));
}

/** The command may be installed apart from the project, so the project's own `tsx` serves too. */
async function loadTsx(path: string, refusal: unknown): Promise<Tsx> {
  try {
    return await import("tsx/esm/api");
  } catch (cause) {
    try {
      return createRequire(path)("tsx/esm/api") as Tsx;
    } catch {
      throw missingDependency(
        "tsx",
        `Node could not load ${path} by itself (${messageOf(refusal)}). Compiling it`,
        cause,
      );
    }
  }
}
