/** Proxies and clients drop a connection that stays silent, as that of a paused task does. */
const KEEP_ALIVE_MS = 15_000;

/** `first` and then `rest` as server-sent events. `leave` is called if the caller goes before the end. */
export function eventStream(first: unknown, rest: AsyncIterator<unknown>, leave: () => void): Response {
  const encoder = new TextEncoder();
  const encode = (event: unknown) => encoder.encode(`data: ${JSON.stringify(event)}\n\n`);
  let timer: ReturnType<typeof setInterval> | undefined;
  let left = false;
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(encode(first)),
    async pull(controller) {
      timer = setInterval(() => controller.enqueue(encoder.encode(":\n\n")), KEEP_ALIVE_MS);
      const { done, value } = await rest.next().finally(() => clearInterval(timer));
      if (left) return;
      if (done) controller.close();
      else controller.enqueue(encode(value));
    },
    cancel() {
      left = true;
      clearInterval(timer);
      leave();
    },
  });
  const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(body, { headers });
}
