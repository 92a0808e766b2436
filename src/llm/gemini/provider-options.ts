import { SpineError } from "../../core/index.js";
import { type Fields, fieldsOf } from "../remote/index.js";

/** Side by side with the rest in the SDK's `config`, but under `generationConfig` in a request. */
const GENERATION = [
  ...["temperature", "topP", "topK", "seed", "candidateCount", "maxOutputTokens", "stopSequences"],
  ...["presencePenalty", "frequencyPenalty", "responseLogprobs", "logprobs", "thinkingConfig"],
  ...["responseMimeType", "responseSchema", "responseJsonSchema", "responseModalities", "mediaResolution"],
  ...["speechConfig", "imageConfig", "audioTimestamp", "audioTranscriptionConfig"],
  ...["routingConfig", "enableEnhancedCivicAnswers"],
];
/** Switches of the SDK that stay as the adapter sets them. */
const FIXED = ["abortSignal", "automaticContinuation", "automaticFunctionCalling"];

/**
 * `providerOptions` as fields of the request's body, which get past the SDK: it drops what it does not know, at any
 * depth. They may be written as the SDK's `config` or as the body itself.
 */
export function toExtraBody({ tools, httpOptions, generationConfig, ...rest }: Fields = {}) {
  const { headers, extraBody, ...http } = fieldsOf(httpOptions);
  const [unusable] = Object.keys(http);
  if (unusable) {
    throw new SpineError(
      "invalid_request",
      `providerOptions.httpOptions takes headers and extraBody, not ${unusable}. Set that on the provider or its client.`,
    );
  }
  const { generationConfig: nested, ...extra } = fieldsOf(extraBody);
  const given = Object.entries(rest).filter(([key, value]) => value !== undefined && !FIXED.includes(key));
  const fields = (inner: boolean) => Object.fromEntries(given.filter(([key]) => GENERATION.includes(key) === inner));
  const generation = { ...fields(true), ...fieldsOf(generationConfig), ...fieldsOf(nested) };
  const body: Fields = { ...fields(false), ...extra, generationConfig: generation };
  const vendorTools: unknown[] = [tools ?? []].flat();
  return { body, vendorTools, headers: fieldsOf(headers) };
}
