import type { McpClientOptions } from "./options.js";
import type { Sdk } from "./sdk.js";
import { loadV1 } from "./sdk-v1.js";
import { loadV2 } from "./sdk-v2.js";

/** With neither line installed, the error names the current one. */
export function loadSdk({ sdk, revision }: McpClientOptions): Promise<Sdk> {
  if (sdk === "v1") return loadV1();
  if (sdk === "v2" || revision === "2026") return loadV2();
  return loadV2().catch((missing: unknown) => loadV1().catch(() => Promise.reject(missing)));
}
