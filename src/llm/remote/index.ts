// An SDK's own time limit is set to this, since `Attempt` keeps the time.
export { LONGEST_MS } from "../../core/index.js";
export type { Failure } from "./classify.js";
export { unreadable, VendorFailure } from "./classify.js";
export { envHeaders, readEnv } from "./env.js";
export { describeBody, failureIn, readApiError } from "./error-body.js";
export { unanswered } from "./finish.js";
export {
  argumentsOf,
  CONTINUE,
  callsIn,
  isMistralModel,
  moveToolImages,
  NO_REPLY,
  replyAfterResults,
  withInstruction,
} from "./history.js";
export type { Fields } from "./loose.js";
export { countOf, defined, fieldsOf, filled, listOf, sourceOf, stringOf } from "./loose.js";
export type { NameMap } from "./name-map.js";
export { callIds, outputName, toolNames } from "./name-map.js";
export type { RemoteProviderOptions } from "./options.js";
export { parseAddress } from "./options.js";
export { progress } from "./progress.js";
export { redactor, secretsIn } from "./redact.js";
export type { BatchLimit, EmbedWire, RemoteEmbedderOptions } from "./remote-embedder.js";
export { RemoteEmbedder } from "./remote-embedder.js";
export { RemoteProvider } from "./remote-provider.js";
export { inexpressible, mapSchema, objectRoot } from "./schema.js";
export { looseParameters, looseSchema, strictSchema } from "./strict-schema.js";
export { chosenTool } from "./tool-choice.js";
export type { Chunks, Vendor, Wire, WireOptions } from "./vendor.js";
