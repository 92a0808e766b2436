export { BedrockConverseProvider } from "./bedrock-converse-provider.js";
export { BedrockEmbedder } from "./bedrock-embedder.js";
export type {
  BedrockClient,
  BedrockConverseProviderOptions,
  BedrockCredentials,
  BedrockEmbedderOptions,
} from "./options.js";
