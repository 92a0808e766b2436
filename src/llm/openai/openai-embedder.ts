import { checkCount } from "../../core/index.js";
import {
  defined,
  type EmbedWire,
  type Fields,
  failureIn,
  listOf,
  RemoteEmbedder,
  unreadable,
  type Vendor,
  VendorFailure,
} from "../remote/index.js";
import { isOpenAIHost } from "./endpoint.js";
import type { OpenAIEmbedderOptions } from "./options.js";
import { send, wholeBody } from "./send.js";
import { openaiVendor } from "./vendor.js";

/** A request may hold 300,000 tokens, and a character is at most three. */
const BATCH_CHARACTERS = 100_000;

/**
 * OpenAI's embeddings API, or any server that speaks it. Needs the package `openai`. It finds its address and its key
 * as `OpenAICompatProvider` does.
 */
export class OpenAIEmbedder extends RemoteEmbedder {
  constructor(options: OpenAIEmbedderOptions) {
    const texts = checkCount(options?.batchSize ?? 2048, "batchSize", 1);
    super(vendor({ ...options }), options, { texts, characters: BATCH_CHARACTERS });
  }
}

function vendor(options: OpenAIEmbedderOptions): Vendor<EmbedWire> {
  const { model, dimensions, headers } = options;
  return openaiVendor(options, {
    owner: "OpenAIEmbedder",
    resource: (client) => client.embeddings,
    wire: (resource, host) => ({
      async embed(texts, { signal }) {
        // Always named: left to choose, version 6 of the SDK decodes a list of floats as if it were base64.
        const encoding_format = isOpenAIHost(host) ? "base64" : "float";
        const body = defined({ model, input: texts.map((text) => text.toWellFormed()), dimensions, encoding_format });
        const { data } = await send(resource, body, signal, headers);
        return vectorsIn(wholeBody(data, "a list of embeddings"));
      },
    }),
  });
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
