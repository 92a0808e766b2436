import { readFile } from "node:fs/promises";
import { SpineError } from "../../../../core/index.js";

/** The text of a file, however an editor or PowerShell saved it. */
export async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    throw new SpineError("invalid_config", `${path} cannot be read (${cause.code}). Check the path.`, { cause });
  });
  const mark = bytes.toString("hex", 0, 2);
  const encoding = /^(?:fffe|..00)$/.test(mark) ? "utf-16le" : /^(?:feff|00..)$/.test(mark) ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true })
      .decode(bytes)
      .replace(/^\uFEFF+/, "")
      .replace(/\r\n?/g, "\n");
  } catch {
    throw new SpineError("invalid_config", `${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  }
}

/** JSON with comments and trailing commas. An error gives the place and never the text, which may hold a key. */
export async function readJsonc(path: string): Promise<unknown> {
  const text = await readText(path);
  const { parse, printParseErrorCode, visit } = await import("jsonc-parser");
  const options = { allowTrailingComma: true };
  const fail = (line: number, column: number, fault: string) => {
    throw new SpineError("invalid_config", `${path}, line ${line + 1}, column ${column + 1}: ${fault}`);
  };
  const keys: Set<string>[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void keys.push(new Set()),
      onObjectEnd: () => void keys.pop(),
      onObjectProperty(key, _offset, _length, line, column) {
        // Keys such as "//" stand in for comments.
        if (/^\w/.test(key) && keys.at(-1)?.has(key))
          fail(line, column, `"${key}" is there twice. Remove or rename one.`);
        keys.at(-1)?.add(key);
      },
      onError(code, _offset, _length, line, column) {
        const fault = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase();
        fail(line, column, `this is not valid JSON (${fault}). Correct it there.`);
      },
    },
    options,
  );
  return parse(text, [], options);
}
