import { type ImagePart, SpineError } from "../../core/index.js";
import type { Fields } from "../remote/index.js";

/** An address is passed on for Google to fetch. Fetching it here would let a message reach the user's own network. */
export function imagePart({ image_url: { url } }: ImagePart): Fields {
  const inline = /^data:([^;,]+)(?:;[^;,]*)*?;base64,/i.exec(url);
  if (inline) return { inlineData: { mimeType: inline[1]?.toLowerCase(), data: url.slice(inline[0].length) } };
  if (!/^(?:https?|gs):\/\//i.test(url) || !URL.canParse(url)) {
    throw new SpineError(
      "invalid_request",
      "An image's url is not one that Gemini takes. Use an http(s) or gs:// address, or a base64 data: URL with a type.",
    );
  }
  // The type is required, and the address is all there is to tell it from.
  const type = /\.(png|webp|gif|heic|heif|bmp)$/i.exec(new URL(url).pathname)?.[1]?.toLowerCase() ?? "jpeg";
  return { fileData: { fileUri: url, mimeType: `image/${type}` } };
}

/** A tool's result holds only bytes, and of fewer types than a user's turn. */
export function fitsInResult({ image_url: { url } }: ImagePart): boolean {
  return /^data:image\/(?:png|jpeg|webp);/i.test(url);
}
