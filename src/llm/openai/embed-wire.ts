import { defined, type EmbedWire, type Fields, failureIn, listOf, unreadable, VendorFailure } from "../remote/index.js";
import { isOpenAIHost } from "./endpoint.js";
import type { OpenAIEmbedderOptions, Resource } from "./options.js";
import { send, wholeBody } from "./send.js";

export function embedWire(resource: Resource, host: string, options: OpenAIEmbedderOptions): EmbedWire {
  const { model, dimensions, headers } = options;
  return {
    async embed(texts, { signal }) {
      // Always named: left to choose, version 6 of the SDK decodes a list of floats as if it were base64.
      const encoding_format = isOpenAIHost(host) ? "base64" : "float";
      const body = defined({ model, input: texts.map((text) => text.toWellFormed()), dimensions, encoding_format });
      const { data } = await send(resource, body, signal, headers);
      return vectorsIn(wholeBody(data, "a list of embeddings"));
    },
  };
}

function vectorsIn(body: Fields): unknown[] {
  if (body.error) throw new VendorFailure(failureIn(body));
  // Gemini's endpoint leaves out an index of 0, and some servers leave out every one.
  const entries = listOf(body.data).map(({ index, embedding }, at) => ({ index: Number(index ?? at), embedding }));
  entries.sort((a, b) => a.index - b.index);
  if (entries.some(({ index }, at) => index !== at)) {
    throw unreadable("its indexes do not say which text each vector is for");
  }
  return entries.map(({ embedding }) => (typeof embedding === "string" ? decodeFloats(embedding) : embedding));
}

/** Little-endian 32-bit floats, or `undefined` for anything else. */
function decodeFloats(base64: string): number[] | undefined {
  let binary: string;
  try {
    binary = atob(base64);
  } catch {
    return undefined;
  }
  if (binary.length % 4 !== 0) return undefined;
  const view = new DataView(new ArrayBuffer(binary.length));
  for (let at = 0; at < binary.length; at++) view.setUint8(at, binary.charCodeAt(at));
  return Array.from({ length: binary.length / 4 }, (_, index) => view.getFloat32(index * 4, true));
}
