import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";
import { changed } from "./databases.js";

/** A way to the server at `url` that the test can break and mend. */
export async function relayTo(url: string) {
  const { hostname, port, protocol } = new URL(url);
  const sockets = new Set<Socket>();
  let broken = false;
  const server = createServer((near) => {
    if (broken) return near.destroy();
    const far = connect(Number(port) || (protocol === "mysql:" ? 3306 : 5432), hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    broken = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    url: changed(url, { hostname: "127.0.0.1", port: `${(server.address() as AddressInfo).port}` }),
    cut,
    mend() {
      broken = false;
    },
  };
}
