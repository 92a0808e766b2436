import { checkConfig, type LlmProvider } from "../../core/index.js";
import { fieldsOf, RemoteProvider } from "../remote/index.js";
import { readFailure, secretsOf } from "./failure.js";
import type { AiSdkModel, AiSdkOptions } from "./options.js";

class AiSdkProvider extends RemoteProvider {}

/**
 * Any language model of the Vercel AI SDK, of specification v2, v3 or v4, as a provider.
 *
 * A call's `providerOptions` holds the AI SDK's own, by vendor (`{ anthropic: { thinking } }`), its call settings
 * (`topP`, `seed`, `headers`), and as `tools` those that the vendor runs itself.
 */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Required<LlmProvider> {
  checkModel(model);
  const { name = model.provider, maxRetries, timeoutMs } = options;
  checkConfig(typeof name === "string" && name.trim() !== "", "fromAiSdk() needs a name. Pass { name }.");
  checkConfig(
    !("apiKey" in options || "baseUrl" in options),
    "fromAiSdk() takes no apiKey or baseUrl. Set them where the model is made, as in createOpenAI({ apiKey }).",
  );
  const vendor = {
    name,
    owner: "fromAiSdk()",
    authRemedy: "Check the key that the model was made with.",
    connect: async () => (await import("./model-wire.js")).modelWire(model),
    readFailure,
    secrets: () => secretsOf(model),
  };
  return new AiSdkProvider(vendor, { model: model.modelId, maxRetries, timeoutMs });
}

function checkModel(model: unknown): void {
  const example = 'such as openai("gpt-5") from "@ai-sdk/openai"';
  checkConfig(typeof model !== "string", `fromAiSdk() takes a model, not the id of one. Pass a model ${example}.`);
  checkConfig(typeof model !== "function", `fromAiSdk() was given a provider. Call it to get a model, ${example}.`);
  const { specificationVersion: version, doGenerate, doStream } = fieldsOf(model);
  checkConfig(
    typeof doGenerate === "function" && typeof doStream === "function",
    `fromAiSdk() takes a language model of the Vercel AI SDK, ${example}.`,
  );
  checkConfig(
    version === "v2" || version === "v3" || version === "v4",
    `fromAiSdk() reads specifications v2, v3 and v4, but this model's is ${String(version)}. ` +
      "Install a release of its package that has one of those.",
  );
}
