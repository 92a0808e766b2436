import type { Source } from "../../core/index.js";
import { type Fields, fieldsOf, listOf, sourceOf, stringOf } from "../remote/index.js";

/** What a candidate was grounded on, the pages that it read, and the passages that it recited. */
export function sourcesIn({ groundingMetadata, urlContextMetadata, citationMetadata }: Fields): Source[] {
  const grounds = listOf(fieldsOf(groundingMetadata).groundingChunks).map((chunk) =>
    fieldsOf(chunk.web ?? chunk.retrievedContext ?? chunk.maps ?? chunk.image),
  );
  const pages = listOf(fieldsOf(urlContextMetadata).urlMetadata).filter(({ urlRetrievalStatus: status }) =>
    stringOf(status).endsWith("_SUCCESS"),
  );
  return [...grounds, ...pages, ...listOf(fieldsOf(citationMetadata).citations)].flatMap((found) => {
    const source = sourceOf({
      url: found.uri ?? found.sourceUri ?? found.retrievedUrl,
      title: found.title,
      id: found.documentName ?? found.placeId,
      text: found.text,
    });
    return Object.keys(source).length > 0 ? [source] : [];
  });
}
