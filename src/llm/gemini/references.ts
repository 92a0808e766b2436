import { isObject, type JsonSchema } from "../../core/index.js";
import { fieldsOf, inexpressible, listOf, mapSchema } from "../remote/index.js";

/** The `$ref`s of one schema. Gemini follows only those to the root or into `$defs`, so the rest are given a name there. */
export class References {
  /** The name in `$defs` of each pointer that `rename` has met. */
  readonly used = new Map<string, string>();
  readonly #root: JsonSchema;
  readonly #owner: string;

  constructor(root: JsonSchema, owner: string) {
    this.#root = root;
    this.#owner = owner;
  }

  /** `path` is where the reference stands. */
  resolve(pointer: string, path: string): JsonSchema {
    const target = this.#find(pointer);
    if (isObject(target) || target === true) return fieldsOf(target);
    throw inexpressible(this.#owner, path, `the $ref "${pointer}" is not in this schema. Put its target in $defs`);
  }

  rename(pointer: string, path: string): string {
    this.resolve(pointer, path);
    if (pointer === "#") return pointer;
    if (!this.used.has(pointer)) {
      let name = pointer.replace(/^.*[#/]/, "").replace(/[^\w-]/g, "_") || "_";
      while ([...this.used.values()].includes(name)) name += "_";
      this.used.set(pointer, name);
    }
    return `#/$defs/${this.used.get(pointer)}`;
  }

  /** Whether any chain of references from `node` comes to `pointer`. */
  leadsTo(node: unknown, pointer: string): boolean {
    const reached = new Set(pointersIn(node));
    for (const each of reached) for (const next of pointersIn(this.#find(each))) reached.add(next);
    return reached.has(pointer);
  }

  /** Refuses a schema that must contain itself: no value fits it, however it is loosened for the model. */
  checkFinite(): void {
    const finite = new Set<string>();
    const visit = (node: unknown, path: string, open: readonly string[]): void => {
      const { $ref, allOf, properties, required, type, nullable } = fieldsOf(node);
      if (nullable || [type].flat().includes("null")) return;
      if (typeof $ref === "string" && !finite.has($ref)) {
        const fault = "it must contain itself without end. Make a property on the way optional";
        if (open.includes($ref)) throw inexpressible(this.#owner, path, fault);
        visit(this.resolve($ref, path), $ref, [...open, $ref]);
        finite.add($ref);
      }
      for (const [index, member] of listOf(allOf).entries()) visit(member, `${path}/allOf/${index}`, open);
      for (const name of Array.isArray(required) ? required : []) {
        visit(fieldsOf(properties)[name], `${path}/properties/${name}`, open);
      }
    };
    visit(this.#root, "#", ["#"]);
  }

  #find(pointer: string): unknown {
    if (!/^#(?:\/|$)/.test(pointer)) {
      return nodesIn(this.#root).find(({ $anchor, $id }) => $id === pointer || ($anchor && `#${$anchor}` === pointer));
    }
    const step = (node: unknown, key: string) => {
      const members = Array.isArray(node) ? { ...node } : fieldsOf(node);
      return Object.entries(members).find(([name]) => {
        const escaped = name.replaceAll("~", "~0").replaceAll("/", "~1");
        return [escaped, encodeURI(escaped), encodeURIComponent(escaped)].includes(key);
      })?.[1];
    };
    return pointer.split("/").slice(1).reduce<unknown>(step, this.#root);
  }
}

function nodesIn(schema: JsonSchema): JsonSchema[] {
  const nodes: JsonSchema[] = [];
  mapSchema(schema, (node) => {
    nodes.push(node);
    return node;
  });
  return nodes;
}

function pointersIn(node: unknown): string[] {
  const { $defs: _defs, definitions: _definitions, ...schema } = fieldsOf(node);
  return nodesIn(schema).flatMap(({ $ref }) => (typeof $ref === "string" ? [$ref] : []));
}
