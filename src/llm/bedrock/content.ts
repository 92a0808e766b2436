import type { ImageBlock, ImageFormat } from "@aws-sdk/client-bedrock-runtime";
import { type ContentPart, SpineError } from "../../core/index.js";
import { fromBase64 } from "./base64.js";

/** A blank block gets the whole request refused, and so does text that was cut in the middle of an emoji. */
export function textBlocks(text: string | null | undefined): { text: string }[] {
  return text?.trim() ? [{ text: text.toWellFormed() }] : [];
}

/** The blocks of a user's message or a tool's result. `ifEmpty` stands in when there are none. */
export function contentBlocks(content: string | readonly ContentPart[], ifEmpty: string) {
  const parts = typeof content === "string" ? [{ type: "text", text: content } as const] : content;
  const blocks = parts.flatMap<{ text: string } | { image: ImageBlock }>((part) =>
    part.type === "text" ? textBlocks(part.text) : [{ image: imageBlock(part.image_url.url) }],
  );
  return blocks.length > 0 ? blocks : [{ text: ifEmpty }];
}

/** No error repeats the address, which may be signed. */
function imageBlock(url: string): ImageBlock {
  if (url.startsWith("s3://")) return { format: formatOf(url.split(".").at(-1)), source: { s3Location: { uri: url } } };
  const [head, type] = /^data:([^;,]*)[^,]*;base64,/i.exec(url) ?? [];
  if (!head) throw badImage("does not fetch images by URL. Download the image and pass it as a base64 data: URL");
  const format = formatOf(type?.replace(/^image\//i, ""));
  try {
    return { format, source: { bytes: fromBase64(url.slice(head.length)) } };
  } catch {
    throw badImage("was given an image whose data: URL is not valid base64. Encode it again");
  }
}

function formatOf(name = ""): ImageFormat {
  const format = name.toLowerCase().replace("jpg", "jpeg");
  if (format === "png" || format === "jpeg" || format === "gif" || format === "webp") return format;
  throw badImage("takes only PNG, JPEG, GIF and WebP images. Convert the image to one of those");
}

function badImage(fault: string): SpineError {
  return new SpineError("invalid_request", `Bedrock ${fault}.`, { context: { provider: "bedrock" } });
}
