// One runner of a stored run, on the built package. It tells its parent how far it has come, and waits where told to.
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { FunctionCallingAgent, functionTool, resume, ScriptedProvider } from "spineagent";
import { runStores } from "spineagent/store";

const {
  spec,
  log,
  runId = "r",
  leaseMs,
  traits,
  decisions,
  holdAt,
  freezeAt,
  padding = 0,
} = JSON.parse(process.argv[2]);
const tell = (message) => new Promise((sent) => process.send(message, sent));

async function reach(point) {
  if ([holdAt].flat().includes(point)) await Promise.all([once(process, "message"), tell({ point })]);
  if (point !== freezeAt) return;
  await tell({ point });
  // Stopping itself, it cannot be caught halfway through a write to SQLite, with the lock that everyone needs.
  process.kill(process.pid, "SIGSTOP");
}

const happen = (what) => appendFileSync(log, `${what}\n`);

const provider = new ScriptedProvider(async (messages) => {
  happen("model");
  const last = messages.at(-1);
  await reach(last.role === "tool" ? "second model call" : "first model call");
  return last.role === "tool" ? last.content : { content: "x".repeat(padding), toolCalls: [{ name: "pay" }] };
});

let paid = false;
const pay = functionTool({
  name: "pay",
  description: "Pays.",
  parameters: { type: "object" },
  ...traits,
  async run() {
    await reach("tool");
    happen("paid");
    paid = true;
    return "receipt";
  },
});

const store = runStores.make(spec);
const [claim, append] = [store.claim.bind(store), store.append.bind(store)];
store.claim = (...args) => reach("claim").then(() => claim(...args));
store.append = async (...args) => {
  if (paid) await reach("record");
  return append(...args);
};

await reach("start");
const agent = new FunctionCallingAgent("payer", provider, [pay]);
const options = { store, runId, leaseMs, decisions };
const outcome = await (decisions ? resume(agent, options) : agent.step("Pay.", options)).then(
  ({ status, output, pending }) => ({ status, output, pending }),
  ({ code, retryable, message }) => ({ code, retryable, message }),
);
await store.close();
await tell({ outcome });
// No process.exit(): the process must end because nothing is left open.
process.disconnect();
