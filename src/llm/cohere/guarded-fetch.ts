import { VendorFailure } from "../remote/index.js";

/** `fetch` for the SDK, which keeps it clear of its faults. */
export async function guardedFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(input, { ...init, redirect: "manual" });
    // The SDK would take a redirect for a reply.
    const { status, statusText: text, headers } = response;
    if (status >= 300 && status < 400) throw new VendorFailure({ status, text, headers });
  } catch (error) {
    // When fetch rejects, the SDK leaves its timer running and the process cannot exit. A body that fails to be read
    // gives it the same error after it has cleared the timer.
    return new Response(new ReadableStream({ start: (body) => body.error(error) }), { status: 503 });
  }
  if (!response.body || !/event-stream/i.test(response.headers.get("content-type") ?? "")) return response;
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(escapeTerminator());
  return new Response(text.pipeThrough(new TextEncoderStream()), response);
}

/** The SDK ends a stream at any line with "[DONE]" in it, even one where the model or a cited tool wrote that. */
function escapeTerminator(): TransformStream<string, string> {
  const escaped = (line: string) => (line.includes("{") ? line.replaceAll("[DONE]", "\\u005bDONE]") : line);
  let unfinished = "";
  return new TransformStream({
    transform(piece, output) {
      const lines = piece.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) output.enqueue(`${escaped(line)}\n`);
    },
  });
}
