import { expect, onTestFinished, test } from "vitest";
import { callTool } from "../../src/index.js";
import { mcpClients, mcpTools } from "../../src/protocol/mcp/transport/index.js";
import { refunds, serve } from "./server-clients.fixture.js";

async function toolsOf(server) {
  const client = mcpClients.make("http", { url: (await server.listen()).url });
  onTestFinished(() => client.close());
  return mcpTools(client);
}

test.each(["v1", "v2"] as const)("on SDK %s, an approval crosses two servers to our own client", async (sdk) => {
  const { refund, ran } = refunds();
  const [remote] = await toolsOf(serve({ sdk, tools: await toolsOf(serve({ sdk, tools: [refund] })) }));
  const { pending, state } = await callTool(remote, { order: "A7" });
  expect([pending, ran]).toMatchObject([[{ kind: "approval", tool: "refund", input: { order: "A7" } }], []]);
  const decisions = { [pending[0].id]: { approved: true } };
  const { output } = await callTool(remote, { order: "A7" }, { resume: state, decisions });
  expect([output, ran]).toEqual(["Refunded A7.", ["A7"]]);
});
