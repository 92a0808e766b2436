import { parseJson } from "../../core/index.js";
import { fieldsOf, VendorFailure } from "../remote/index.js";
import { googleFailure } from "./failure.js";

const EVENT_END = /\r\n\r\n|\n\n|\r\r/;

/**
 * Google reports a failure in the middle of a stream as bare JSON, outside any event. The SDK sees that only when one
 * read holds it and nothing else, so it is found here, and the SDK is given the events before it.
 */
export function failingOnBareError(response: Response): Response {
  if (!response.body) return response;
  const source = response.body.getReader();
  const events = eventsIn(source);
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(output) {
        const next = await events.next();
        if (next.done) output.close();
        else output.enqueue(encoder.encode(next.value));
      },
      cancel: (reason) => source.cancel(reason),
    },
    // Nothing is read ahead, since an error discards whatever is queued.
    { highWaterMark: 0 },
  );
  return new Response(body, response);
}

async function* eventsIn(source: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let next = await source.read(); !next.done; next = await source.read()) {
    const events = (unfinished + decoder.decode(next.value, { stream: true })).split(EVENT_END);
    unfinished = events.pop() ?? "";
    for (const event of events) {
      throwIfError(event);
      yield `${event}\n\n`;
    }
    throwIfError(unfinished);
  }
  if (unfinished) yield unfinished;
}

function throwIfError(text: string): void {
  if (!/^\s*[[{]/.test(text)) return;
  if (fieldsOf([parseJson(text)].flat()[0]).error) throw new VendorFailure(googleFailure(text));
}
