import { missingDependency } from "../../../../core/index.js";

/** @internal */
export async function loadSdk() {
  try {
    const types = await import("@a2a-js/sdk");
    const client = await import("@a2a-js/sdk/client");
    return { types, client };
  } catch (cause) {
    throw missingDependency("@a2a-js/sdk", "An A2A peer over HTTP", cause, "1");
  }
}
