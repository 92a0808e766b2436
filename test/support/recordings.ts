import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Served } from "./loopback.js";

export interface Exchange<Body> {
  /** `body` is null where only the response was recorded. */
  readonly request: { readonly method: string; readonly path: string; readonly body: Body | null };
  readonly response: Served & { readonly status: number };
}

export interface Recording<Body> {
  /** `<vendor>/<case>` */
  readonly name: string;
  readonly exchanges: readonly Exchange<Body>[];
}

const folder = process.env.SPINEAGENT_RECORDINGS;

/** Recorded traffic is not part of the project. Tests over it are skipped unless SPINEAGENT_RECORDINGS names it. */
export const hasRecordings = Boolean(folder);

/** Every recording in these subfolders, or none without SPINEAGENT_RECORDINGS. */
export function loadRecordings<Body = Record<string, unknown>>(...vendors: string[]): Recording<Body>[] {
  if (!folder) return [];
  return vendors.flatMap((vendor) =>
    readdirSync(join(folder, vendor))
      .filter((file) => file.endsWith(".json"))
      .sort()
      .map((file) => ({
        name: `${vendor}/${file.slice(0, -".json".length)}`,
        exchanges: JSON.parse(readFileSync(join(folder, vendor, file), "utf8")).exchanges,
      })),
  );
}
