import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { IMPORTS, launch, MAIN, project, spineagent } from "./command.fixture.js";

const INFO = { name: "test", version: "1" };
const MODULE = `${IMPORTS}
console.log("loading");
setInterval(() => {}, 1000);
export const calc = new CalcTool();
export const more = [calc, functionTool({ name: "wipe", description: "", run: () => "wiped" })];
export default new FunctionAgent("shout", (task) => (console.log("noise"), task.toUpperCase()));
export const hooks = [{ name: "noWipe", guard: ({ tool }) => (tool.name === "wipe" ? { deny: "Never." } : "allow") }];
`;
const SERVICE = `import { McpService } from "spineagent/mcp";
const server = new McpService({ name: "own" });
server.registerTool({ name: "hi" }, () => (console.log("noise"), "Hi."));
`;

const modernClient = () => new Client(INFO, { versionNegotiation: { mode: "auto" } });
const textOf = async (client, name, input = "") =>
  (await client.callTool({ name, arguments: { input } })).content[0].text;

async function overStdio(client, Transport, code: string, args = [MAIN, "mcp", "serve", "m.mjs"]) {
  const faults = [];
  client.onerror = (error) => faults.push(error);
  onTestFinished(() => client.close());
  await client.connect(
    new Transport({ command: process.execPath, args, cwd: project({ "m.mjs": code }), stderr: "ignore" }),
  );
  return faults;
}

test.each([
  ["v1", () => new ClientV1(INFO), StdioV1],
  ["v2", modernClient, StdioClientTransport],
])(
  "the official client %s gets a module's tools and agents over stdio, under its hooks",
  async (_line, make, Transport) => {
    const client = make();
    const faults = await overStdio(client, Transport, MODULE);
    expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual(["calc", "shout", "wipe"]);
    expect([await textOf(client, "shout", "hi"), await textOf(client, "wipe")]).toEqual([
      "HI",
      expect.stringContaining("Never."),
    ]);
    expect(faults).toEqual([]);
  },
);

test.each([
  ["exported to the command", "export default server;", undefined],
  ["that serves stdio by itself", "await server.stdio();", ["m.mjs"]],
])("a server object %s keeps its logging off the protocol", async (_how, ending, args) => {
  const client = new ClientV1(INFO);
  const faults = await overStdio(client, StdioV1, SERVICE + ending, args);
  expect([client.getServerVersion()?.name, await textOf(client, "hi"), faults]).toEqual(["own", "Hi.", []]);
});

test.each([
  ["v2", MODULE],
  ["v1", `${SERVICE.replace('name: "own"', 'sdk: "v1"')}export { server };`],
])("on SDK %s, standard output has the protocol alone, and the process ends with its input", async (_sdk, code) => {
  const { child, printed, ended } = launch(["mcp", "serve", "m.mjs"], { cwd: project({ "m.mjs": code }) });
  child.stdin.write('not JSON\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await printed("stdout", "\n");
  child.stdin.end();
  const { code: exitCode, stdout } = await ended;
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, { jsonrpc: "2.0", id: 1, result: {} }]);
});

test("--port serves HTTP behind the token, prints its URL, and ends on SIGTERM", async () => {
  const options = { cwd: project({ "m.mjs": MODULE }), env: { SPINEAGENT_TOKEN: "dummy" } };
  const { child, printed, ended } = launch(["mcp", "serve", "m.mjs", "--port", "0"], options);
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  await printed("stderr", "/mcp\n");
  const url = new URL(/MCP server at (http:\/\/127\.0\.0\.1:\S+)/.exec(stderr)[1]);
  expect((await fetch(url)).status).toBe(401);
  const client = modernClient();
  onTestFinished(() => client.close());
  await client.connect(
    new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: "Bearer dummy" } } }),
  );
  expect(await textOf(client, "calc", "6/2")).toBe("3");
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ code: 0, stdout: "" });
});

test.each([
  [["absent.mjs"], "", "There is no file"],
  [["m.mjs"], "export const a = 1;", "exports no tool or agent"],
  [["m.mjs"], `${IMPORTS}export const a = new CalcTool(), b = new CalcTool();`, "is taken"],
  [["m.mjs"], `${IMPORTS}export const a = new CalcTool(), hooks = { guard() {} };`, "hooks"],
  [["m.mjs", "--host", "127.0.0.1"], "", "Add --port"],
])("%j is bad usage (%#)", async (args, code, message) => {
  const ending = await spineagent(["mcp", "serve", ...args], { cwd: project({ "m.mjs": code }) });
  expect(ending).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});
