// Lists what a source file imports. It parses, so that comments and strings are not mistaken for imports.
import { readFileSync } from "node:fs";
import { parseAst } from "vitest/node";

/** `{ specifier, line, computed }` for each import. Of a computed one, `specifier` is the fixed text at its start. */
export function importsOf(path) {
  const source = readFileSync(path, "utf8");
  const found = [];
  const visit = (node) => {
    if (typeof node !== "object" || node === null) return;
    const named = moduleNamedBy(node);
    const text = named && textOf(named);
    if (text) found.push({ ...text, line: source.slice(0, named.start).split("\n").length });
    for (const child of Object.values(node)) visit(child);
  };
  visit(parseAst(source, { lang: path.endsWith("x") ? "tsx" : "ts" }, path));
  return found;
}

function moduleNamedBy(node) {
  if (node.type === "TSExternalModuleReference") return node.expression;
  if (node.type === "CallExpression" && node.callee.name === "require") return node.arguments[0];
  // Static, dynamic and type imports, and re-exports.
  return node.source;
}

function textOf(node) {
  if (node.type === "Literal") return { specifier: String(node.value), computed: false };
  if (node.type === "TemplateLiteral")
    return { specifier: node.quasis[0].value.cooked, computed: node.quasis.length > 1 };
  const start = node.type === "BinaryExpression" ? textOf(node.left) : undefined;
  return start && { ...start, computed: true };
}
