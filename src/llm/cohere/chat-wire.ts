import type { ChatCompletionChunk } from "../../core/index.js";
import { fieldsOf, progress, toolNames, unreadable, type Wire } from "../remote/index.js";
import { wrongBody } from "./failure.js";
import type { CohereClient } from "./options.js";
import { ReplyReader } from "./reply-reader.js";
import { TOOL_NAME, toRequest } from "./request.js";
import type { RequestOptions } from "./vendor.js";

interface Opened {
  readonly data: unknown;
  readonly rawResponse?: { readonly headers: Headers };
}

export function chatWire(client: CohereClient, model: string, requestOptions: RequestOptions): Wire {
  return {
    async chat(messages, options) {
      const names = toolNames(messages, options, TOOL_NAME);
      const request = toRequest(messages, options, model, names);
      const reply = fieldsOf(await client.chat(request as never, requestOptions(options.signal)));
      // Only a reply that failed or was cut may lack a message.
      if (!reply.finishReason || (reply.finishReason === "COMPLETE" && !reply.message))
        throw wrongBody(reply, "a chat reply");
      return new ReplyReader(model, names).readWhole(reply);
    },

    async stream(messages, options) {
      const names = toolNames(messages, options, TOOL_NAME);
      const request = toRequest(messages, options, model, names);
      const pending = client.chatStream(request as never, requestOptions(options.signal));
      // A client wrapped for tracing may give a plain promise.
      const sdk = pending as { withRawResponse?(): Promise<Opened> };
      const opened = sdk.withRawResponse ? await sdk.withRawResponse() : { data: await pending };
      return readStream(opened, new ReplyReader(model, names));
    },
  };
}

/** The SDK finds no events in a body of another kind, and says nothing. */
async function* readStream({ data, rawResponse }: Opened, reader: ReplyReader): AsyncIterable<ChatCompletionChunk> {
  const type = rawResponse?.headers.get("content-type") ?? "";
  const wrongKind = (kind: string) => unreadable(`the body is not an event stream but ${kind}`);
  if (/html/i.test(type)) throw wrongKind("an HTML page");
  let empty = true;
  for await (const event of data as AsyncIterable<unknown>) {
    empty = false;
    yield progress();
    yield* reader.readEvent(fieldsOf(event));
  }
  if (empty && rawResponse && !/event-stream/i.test(type)) throw wrongKind(type || "of no stated type");
}
