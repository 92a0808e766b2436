export { fromAiSdk } from "./from-ai-sdk.js";
export type { AiSdkModel, AiSdkOptions } from "./options.js";
