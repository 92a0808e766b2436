// Preloaded into programs that would listen on every interface. It binds at once, as they read address() at once.
const net = require("node:net");

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...args) {
  const port = Number(typeof args[0] === "object" ? args[0].port : args[0]) || 0;
  const handle = net._createServerHandle("127.0.0.1", port, 4);
  if (typeof handle === "number") throw new Error(`Could not bind 127.0.0.1:${port}.`);
  this.once("listening", () => process.send?.(this.address().port));
  return listen.call(this, handle, ...args.filter((argument) => typeof argument === "function"));
};
