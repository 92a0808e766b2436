import type { Vendor } from "../remote/index.js";
import { authRemedy } from "./access.js";
import { readFailure } from "./failure.js";
import { type BedrockOptions, checkBedrockOptions } from "./options.js";
import type { Runtime } from "./runtime.js";
import { Secrets } from "./secrets.js";

export function bedrockVendor<Wire>(
  owner: string,
  options: BedrockOptions,
  wire: (runtime: Runtime) => Promise<Wire>,
): Vendor<Wire> {
  checkBedrockOptions(owner, options);
  const secrets = new Secrets(options);
  return {
    name: "bedrock",
    owner,
    authRemedy: authRemedy(options),
    async connect() {
      const { openRuntime } = await import("./runtime.js");
      return wire(await openRuntime(owner, options, secrets));
    },
    readFailure,
    secrets: () => secrets.list(),
  };
}
