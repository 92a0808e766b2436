import type { ChatCompletionChunk, Usage } from "../../core/index.js";

/**
 * A chunk that no reader sees. It shows that the server is at work, which starts `timeoutMs` again, and states the
 * usage so far, which a failure then carries.
 */
export function progress(usage?: Usage): ChatCompletionChunk {
  return { id: "", object: "chat.completion.chunk", created: 0, model: "", choices: [], ...(usage && { usage }) };
}
