import { SpineError } from "../core/index.js";

const MAX_LENGTH = 100_000;
const MAX_NESTING = 200;
const TOKEN = /(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|\*\*|\S/giu;

const OPERATIONS: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
  "**": (left, right) => left ** right,
};

const fault = (message: string) => new SpineError("tool_failed", message);

/** `**` binds to the right and tighter than a sign, so `-2**2` is -4. `%` takes the sign of its left side. */
export function evaluate(expression: string): number {
  if (expression.length > MAX_LENGTH) throw fault(`The expression is over ${MAX_LENGTH} characters. Split it up.`);
  const tokens = [...expression.matchAll(TOKEN)];
  let position = 0;

  const take = (...wanted: string[]) => (wanted.includes(tokens[position]?.[0] ?? "") ? tokens[position++]?.[0] : "");
  const expected = (what: string) => {
    const token = tokens[position];
    const found = token ? `"${token[0].slice(0, 20)}" at character ${token.index + 1}` : "the end";
    return fault(`Expected ${what}, but found ${found}. Use numbers, + - * / % ** and parentheses.`);
  };

  const chain = (operators: string[], operand: (depth: number) => number) => (depth: number) => {
    let value = operand(depth);
    for (let sign = take(...operators); sign; sign = take(...operators)) value = apply(sign, value, operand(depth));
    return value;
  };
  const product = chain(["*", "/", "%"], signed);
  const sum = chain(["+", "-"], product);

  function signed(depth: number): number {
    if (depth > MAX_NESTING)
      throw fault(`The expression is nested too deeply: over ${MAX_NESTING} levels. Split it up.`);
    const sign = take("+", "-");
    if (sign) return apply(sign, 0, signed(depth + 1));
    const base = atom(depth);
    return take("**") ? apply("**", base, signed(depth + 1)) : base;
  }

  function atom(depth: number): number {
    if (take("(")) {
      const value = sum(depth + 1);
      if (!take(")")) throw expected('")"');
      return value;
    }
    const value = Number(tokens[position]?.[0]);
    if (Number.isNaN(value)) throw expected("a number");
    position++;
    return finite(value);
  }

  const value = sum(0);
  if (position < tokens.length) throw expected("an operator");
  return value;
}

function apply(operator: string, left: number, right: number): number {
  const divides = operator === "**" ? left === 0 && right < 0 : right === 0 && "/%".includes(operator);
  if (divides) throw fault("Division by zero has no value.");
  return finite(OPERATIONS[operator]?.(left, right) ?? Number.NaN);
}

function finite(value: number): number {
  if (Number.isNaN(value)) throw fault("The result is not a real number.");
  if (!Number.isFinite(value)) throw fault("The result is too large: it overflows the limit of about 1.8e308.");
  return value;
}
