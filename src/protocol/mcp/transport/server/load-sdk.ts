import type { Sdk } from "./sdk.js";
import { loadV1 } from "./sdk-v1.js";
import { loadV2 } from "./sdk-v2.js";

/** With neither installed the error names v2, which serves both revisions. */
export async function loadSdk(line: "v1" | "v2" | undefined): Promise<Sdk> {
  if (line) return line === "v1" ? loadV1() : loadV2();
  return loadV2().catch((error: unknown) => loadV1().catch(() => Promise.reject(error)));
}
