import { type ContentPart, SpineError, type Task, textOf } from "../../core/index.js";
import type { A2APart } from "./seam.js";

export function toParts(task: Task): A2APart[] {
  if (typeof task === "string") return [{ text: task }];
  return task.map((part) => {
    if (part.type === "text") return { text: part.text };
    const { url } = part.image_url;
    const [prefix, mediaType] = /^data:([^;,]+)(?:;[^;,]+)*?;base64,/.exec(url) ?? [];
    return prefix ? { raw: url.slice(prefix.length), mediaType } : { url, mediaType: "image/*" };
  });
}

/** Data is read as its JSON text. A file that is not an image is refused, as no agent here could read it. */
export function toTask(parts: readonly A2APart[]): Task {
  const content = parts.map(({ text, data, url, raw, mediaType }): ContentPart => {
    if (text !== undefined || data !== undefined) return { type: "text", text: text ?? JSON.stringify(data) };
    if (mediaType?.startsWith("image/") && (url ?? raw)) {
      return { type: "image_url", image_url: { url: url ?? `data:${mediaType};base64,${raw}` } };
    }
    throw new SpineError("invalid_input", "An A2A part must have text, data, or an image with its mediaType.");
  });
  return content.every(({ type }) => type === "text") ? textOf(content) : content;
}

/** The text parts or, with none, the data as JSON. Files are named. */
export function textIn(parts: readonly A2APart[]): string {
  const hasText = parts.some(({ text }) => text !== undefined);
  const lines = parts.flatMap(({ text, data, url, filename, mediaType }) => {
    if (text !== undefined) return [text];
    if (data !== undefined) return hasText ? [] : [JSON.stringify(data)];
    return [`[file: ${url ?? filename ?? mediaType ?? "unnamed"}]`];
  });
  return lines.join("\n");
}

export function dataIn(parts: readonly A2APart[]): unknown {
  return parts.findLast(({ data }) => data !== undefined)?.data;
}
