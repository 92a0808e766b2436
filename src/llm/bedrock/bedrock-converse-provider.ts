import { RemoteProvider } from "../remote/index.js";
import type { BedrockConverseProviderOptions } from "./options.js";
import { bedrockVendor } from "./vendor.js";

/**
 * Any model on Amazon Bedrock, through the Converse API. Needs the package `@aws-sdk/client-bedrock-runtime`.
 * It finds AWS credentials as the SDK does. A `baseUrl` that is not Bedrock's gets only those given here.
 */
export class BedrockConverseProvider extends RemoteProvider {
  constructor(options: BedrockConverseProviderOptions) {
    const own = { ...options };
    super(
      bedrockVendor("BedrockConverseProvider", own, async (runtime) => {
        const { ConverseWire } = await import("./converse-wire.js");
        return new ConverseWire(runtime, own);
      }),
      options,
    );
  }
}
