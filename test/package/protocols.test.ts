import { expect, test } from "vitest";
import { node, write } from "./application.fixture.js";

test.each([
  ['mcpClients.make("stdio", { command: "true" }).listTools()', "@modelcontextprotocol/"],
  ['mcpClients.make("http", { url: "http://127.0.0.1:1/mcp" }).listTools()', "@modelcontextprotocol/"],
  ["new McpService().listen()", "@modelcontextprotocol/"],
  ['a2aAgents.make("http", { url: "http://127.0.0.1:1" }).send("hi")', "@a2a-js/sdk"],
  ['serveA2A(new FunctionAgent("a", () => "ok"))', "@a2a-js/sdk"],
])("%s without its peer names the command that installs it", (call, peer) => {
  const program = `import { FunctionAgent } from "spineagent";
    import { a2aAgents, serveA2A } from "spineagent/a2a";
    import { McpService, mcpClients } from "spineagent/mcp";
    await ${call}.then((started) => started.close?.(), (error) => console.log(error.code, error.message));`;
  expect(node(write("no-protocol-peer.js", program))).toMatch(new RegExp(`^missing_dependency .*npm install ${peer}`));
});
