import type { Validator } from "@cfworker/json-schema";
import { type JsonSchema, messageOf, SpineError } from "../core/index.js";

export interface Issue {
  readonly path: readonly string[];
  readonly message: string;
}

/** These only say that something inside failed, and the error for that follows. */
const SUMMARIES = ["properties", "items", "prefixItems", "$ref", "allOf", "additionalProperties", "patternProperties"];

/** A check of values against `schema`. The validator loads on first use, and generates no code. */
export function checkJsonSchema(schema: JsonSchema): (value: unknown) => Promise<Issue[]> {
  let validator: Validator | undefined;
  return async (value) => {
    const library = validator ? undefined : await import("@cfworker/json-schema");
    try {
      // The validator writes to the schema that it is given.
      if (library) validator ??= new library.Validator(structuredClone(schema), draftOf(schema));
      const { errors } = (validator as Validator).validate(withoutPrototypes(value));
      const causes = errors.filter(({ keyword }) => !SUMMARIES.includes(keyword));
      return (causes.length > 0 ? causes : errors).map(({ instanceLocation, keyword, error }) => ({
        path: instanceLocation.split("/").slice(1).map(unescapePointer),
        message: keyword === "false" ? "not allowed" : error.replace(/^Instance (?:does )?/, ""),
      }));
    } catch (cause) {
      const reason = messageOf(cause).split("\n")[0];
      throw new SpineError("invalid_config", `A JSON Schema cannot be used (${reason}). Correct it.`, { cause });
    }
  };
}

function draftOf({ $schema }: JsonSchema) {
  const dialect = String($schema);
  if (dialect.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(dialect)) return "7";
  return dialect.includes("2019-09") ? "2019-09" : "2020-12";
}

/** The validator looks properties up with `in`, which would find "constructor" on every object. */
function withoutPrototypes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (typeof value !== "object" || value === null) return value ?? null;
  const copy: Record<string, unknown> = Object.create(null);
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) copy[key.toWellFormed()] = withoutPrototypes(member);
  }
  return copy;
}

function unescapePointer(segment: string): string {
  return decodeURI(segment).replaceAll("~1", "/").replaceAll("~0", "~");
}
