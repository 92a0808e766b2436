import { matches } from "./sample-fit.js";

const TOKEN =
  /\((?:\?(?:<?[=!]|<\w+>|:))?|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)|(?:[*+?]|\{\d+,?\d*\})\??|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{(\d+)(,?)(\d*)\})/;
const ESCAPED_CODE = /\\(?:u\{([\da-f]+)\}|u([\da-f]{4})|x([\da-f]{2}))/gi;
const ALPHABET = "abcxyzABCXYZ1234567890-_.!@# \n\t\r";

type Writer = () => string;

/**
 * Text that is likely to match `pattern` and to have `length` characters or more. Lookarounds and backreferences are
 * passed over, so the caller checks it. Attempt 1 is the plainest text; later ones vary, always in the same way.
 */
export function textForPattern(pattern: string, attempt: number, length: number): string {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  let seed = attempt;
  let spare = 0;
  const choose = (count: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return attempt === 1 ? 0 : seed % count;
  };

  function alternatives(): Writer {
    const options: Writer[][] = [[]];
    for (let token = tokens.shift(); token && token !== ")"; token = tokens.shift()) {
      if (token === "|") options.push([]);
      else options.at(-1)?.push(repeated(atom(token)));
    }
    return () => (options[choose(options.length)] ?? []).map((write) => write()).join("");
  }

  function atom(token: string): Writer {
    if (token.startsWith("(")) {
      const group = alternatives();
      return /[=!]$/.test(token) ? () => "" : group;
    }
    if (!/^[\\[.^$]/.test(token)) return () => token;
    const named = token.replace(ESCAPED_CODE, (_, a, b, c) => String.fromCodePoint(Number.parseInt(a ?? b ?? c, 16)));
    const allowed = [...ALPHABET, ...named].filter((character) => matches(character, `^${token}$`));
    return () => allowed[choose(allowed.length)] ?? "";
  }

  function repeated(write: Writer): Writer {
    const [sign, from, comma, to] = QUANTIFIER.exec(tokens[0] ?? "") ?? [];
    if (!sign) return write;
    tokens.shift();
    const least = Number(from ?? sign === "+");
    const most = sign === "?" ? 1 : from && !comma ? least : Number(to || Number.POSITIVE_INFINITY);
    return () => {
      const wanted = least + choose(3);
      let text = "";
      for (let count = 0; count < most && (count < wanted || spare > 0); count++) {
        const piece = write();
        if (count >= wanted) spare -= piece.length || 1;
        text += piece;
      }
      return text;
    };
  }

  const write = alternatives();
  spare = length - write().length;
  seed = attempt;
  return write();
}
