import type { StdioOptions } from "./api.js";
import type { Change, Channel, Responder, Sdk } from "./sdk.js";

/** One client on a pair of streams, until its input ends. */
export class StdioEndpoint implements Channel {
  #channel: Channel | undefined;
  #stop = () => {};
  readonly #stopped = new Promise<void>((resolve) => {
    this.#stop = resolve;
  });
  #served: Promise<void> | undefined;

  serve(load: () => Promise<Sdk>, responder: Responder, options: StdioOptions, maxBufferSize: number): Promise<void> {
    const write = process.stdout.write;
    const target = options.output ?? { write: write.bind(process.stdout) };
    // One stray console.log on standard output would corrupt the protocol.
    if (!options.output) process.stdout.write = process.stderr.write.bind(process.stderr);
    const serve = async () => {
      const [sdk, { Readable, Writable }] = await Promise.all([load(), import("node:stream")]);
      const source = options.input ?? process.stdin;
      const input = source instanceof Readable ? source : Readable.from(source, { objectMode: false });
      const output = new Writable({
        decodeStrings: false,
        write(text: string, _encoding, done) {
          target.write(text);
          done();
        },
      });
      // The v1 SDK takes no notice of the end of its input.
      input.once("end", this.#stop).once("close", this.#stop);
      if (!options.output) process.stdout.on("error", this.#stop);
      if (input.readableEnded || input.destroyed) this.#stop();
      this.#channel = await sdk.stdio(responder, { input, output, maxBufferSize }, this.#stop);
      await this.#stopped;
      await this.#channel.close();
    };
    this.#served = serve().finally(() => {
      if (!options.output) process.stdout.off("error", this.#stop).write = write;
    });
    return this.#served;
  }

  announce(change: Change): void {
    this.#channel?.announce(change);
  }

  async close(): Promise<void> {
    this.#stop();
    await this.#served?.catch(() => {});
  }
}
