import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runStores } from "../../src/store/index.js";
import { IMPORTS, project, spineagent } from "./command.fixture.js";

/** `model` makes its calls and then answers with their results. It keeps no state, so any process can go on. */
const HELPERS = `import { appendFileSync } from "node:fs";
import { AskUserTool } from "spineagent";
const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
const model = (calls, content) => ({ name: "fake", chat(messages) {
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  const reply = results.length ? { content: results.join(" | "), usage }
    : { content, toolCalls: calls.map(([name, input]) => ({ name, arguments: input })), usage };
  return new ScriptedProvider([reply]).chat([{ role: "user", content: "go" }]);
} });
const payTool = (traits, after) => functionTool({ name: "pay", description: "", parameters: { type: "object" }, ...traits,
  async run({ to }) {
    appendFileSync(new URL("paid.txt", import.meta.url), to + "\\n");
    await after?.();
    return "paid " + to;
  } });
const calling = (calls, content) =>
  new FunctionCallingAgent("clerk", model(calls, content), [payTool({ needsApproval: true }), new AskUserTool()]);
`;

export const PAYS = 'export default calling([["pay", { to: "ann" }]])';
export const PAYS_TWO_AND_ASKS = `export default calling([["pay", { to: "ann" }], ["pay", { to: "bob" }],
  ["ask_user", { question: "Which city?", choices: ["Paris", "Rome"] }]])`;
/** With HANG set, its tool has its effect and then never returns. */
export const HANGS = `export default new FunctionCallingAgent("clerk", model([["pay", { to: "ann" }]]),
  [payTool({}, () => process.env.HANG && new Promise(() => { console.error("hanging"); setInterval(() => {}, 1000); }))])`;

export const RUN = ["run", "go", "--agent", "agent.mjs", "--store", "sqlite:runs.db", "--run-id", "r1"];

/** A folder with that agent and a SQLite store. `run` starts the run "r1" there; `runs` works from elsewhere. */
export function storedProject(code: string) {
  const cwd = project({ "agent.mjs": IMPORTS + HELPERS + code });
  const spec = `sqlite:${join(cwd, "runs.db")}`;
  const store = runStores.make(spec);
  onTestFinished(() => store.close());
  const log = join(cwd, "paid.txt");
  return {
    cwd,
    spec,
    store,
    run: (...flags: string[]) => spineagent([...RUN, ...flags], { cwd }),
    runs: (...args: string[]) => spineagent(["runs", ...args], { cwd: tmpdir(), env: { SPINEAGENT_STORE: spec } }),
    paid: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
  };
}

export const pendingOf = ({ stdout }: { stdout: string }) => JSON.parse(stdout).pending;
