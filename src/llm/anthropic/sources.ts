import { isObject, type Source } from "../../core/index.js";
import { sourceOf } from "../remote/index.js";
import type { Block } from "./blocks.js";

/** What the text cites, and then the pages that were found or fetched but not cited. */
export function sourcesIn(blocks: readonly Block[]): Source[] {
  const cited = blocks
    .flatMap((block) => block.citations ?? [])
    .map((citation) => {
      const place = citation.url ?? citation.source ?? citation.file_id ?? citation.document_index;
      const where = /^https?:/i.test(String(place)) ? { url: place } : { id: place?.toString() };
      return sourceOf({ ...where, title: citation.title ?? citation.document_title, text: citation.cited_text });
    });
  const found = blocks
    .flatMap(({ type, content }): unknown[] =>
      /^web_(?:search|fetch)_tool_result$/.test(type) ? [content].flat() : [],
    )
    .filter(isObject)
    .map(({ url, title, content }) => sourceOf({ url, title: isObject(content) ? content.title : title }))
    .filter(({ url }) => url && !cited.some((source) => source.url === url));
  return [...new Map([...cited, ...found].map((source) => [JSON.stringify(source), source])).values()];
}
