import type { ChatCompletionChunk } from "../../core/index.js";
import { type Fields, fieldsOf, progress, toolNames, unreadable, type Wire } from "../remote/index.js";
import { TOOL_NAME, toCallOptions } from "./call-options.js";
import type { AiSdkModel } from "./options.js";
import { ReplyReader } from "./reply-reader.js";

/** The AI SDK retries in `generateText`, not in a model, so there is nothing here to turn off. */
export function modelWire(model: AiSdkModel): Wire {
  return {
    async chat(messages, options) {
      const names = toolNames(messages, options, TOOL_NAME);
      const result = fieldsOf(await model.doGenerate(toCallOptions(messages, options, model, names) as never));
      if (!Array.isArray(result.content)) throw unreadable("it has no content");
      return new ReplyReader(model, names).readWhole(result);
    },

    async stream(messages, options) {
      const names = toolNames(messages, options, TOOL_NAME);
      const result = fieldsOf(await model.doStream(toCallOptions(messages, options, model, names) as never));
      return readStream(result, new ReplyReader(model, names));
    },
  };
}

async function* readStream({ stream, response }: Fields, reply: ReplyReader): AsyncIterable<ChatCompletionChunk> {
  const parts = (stream as ReadableStream<unknown>).getReader();
  try {
    // A model finds no events in a page, and says nothing.
    if (/html/i.test(String(fieldsOf(fieldsOf(response).headers)["content-type"]))) {
      throw unreadable("the body is not an event stream but an HTML page");
    }
    for (let next = await parts.read(); !next.done; next = await parts.read()) {
      yield progress();
      yield* reply.read(fieldsOf(next.value));
      yield* reply.end(true);
    }
  } finally {
    parts.cancel().catch(() => {});
  }
}
