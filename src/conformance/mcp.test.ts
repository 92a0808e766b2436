import { expect, test, vi } from "vitest";
import { type McpClient, OfflineMcpStub } from "../index.js";
import { MCP_INVARIANTS, type McpSample, runConformance } from "./index.js";
import { provePack, skipsOf } from "./pack.fixture.js";

const samples: McpSample[] = [
  { name: "greet", args: {} },
  { name: "crash", args: {}, outcome: "fails" },
  { name: "wait", args: {}, outcome: "hangs" },
];

/** A client that is not its own server, as one on a real transport is not. */
function remote(change: (stub: OfflineMcpStub) => Partial<McpClient> = () => ({})) {
  const make = (): McpClient => {
    const stub = new OfflineMcpStub();
    stub.registerTool({ name: "greet" }, () => "Hello.");
    stub.registerTool({ name: "crash" }, () => Promise.reject(new Error("Crashed.")));
    stub.registerTool({ name: "wait" }, () => new Promise(() => {}));
    return {
      listTools: (options) => stub.listTools(options),
      callToolResult: (...call) => stub.callToolResult(...call),
      callTool: (...call) => stub.callTool(...call),
      close: () => stub.close(),
      ...change(stub),
    };
  };
  return { make, samples };
}
const resulting = (result: object) => remote(() => ({ callToolResult: async () => result as never }));
const swallowing = remote((stub) => ({
  callToolResult: (...call) => stub.callToolResult(...call).catch(() => ({ content: [], isError: true })),
}));

provePack(MCP_INVARIANTS, {
  sound: { "empty stub": () => new OfflineMcpStub(), remote: remote() },
  broken: [
    [
      "lists-well-formed",
      /inputSchema.type of "greet"/,
      remote(() => ({ listTools: async () => [{ name: "greet" }] })),
    ],
    ["lists-well-formed", /"greet" is not listed/, remote(() => ({ listTools: async () => [] }))],
    [
      "lists-well-formed",
      /listed twice/,
      remote((stub) => ({ listTools: async () => (await stub.listTools()).flatMap((tool) => [tool, tool]) })),
    ],
    ["results-well-formed", /content is "Hello."/, resulting({ content: "Hello." })],
    ["call-tool-agrees", /callTool\(\) is {"text"/, remote(() => ({ callTool: async () => ({ text: "Hello." }) }))],
    ["call-tool-agrees", /not {"n":1}/, resulting({ content: [], structuredContent: { n: 1 } })],
    ["reports-tool-failure", /isError is undefined/, resulting({ content: [] })],
    ["reports-tool-failure", /callTool\(\) resolved/, remote(() => ({ callTool: async () => ({}) }))],
    ["rejects-unknown-tool", /callToolResult\(\) resolved/, swallowing],
    ["obeys-abort", /listTools\(\) resolved/, remote((stub) => ({ listTools: () => stub.listTools() }))],
    ["abort-ends-call", /in flight resolved/, swallowing],
    ["stays-closed", /listTools\(\) resolved/, remote(() => ({ close: async () => {} }))],
    ["stays-closed", /is closed/, remote((stub) => ({ close: () => stub.listTools().then(() => stub.close()) }))],
    ["close-ends-call", /in flight resolved/, swallowing],
  ],
});

test("an empty stub needs no samples", async () => {
  expect(await skipsOf(MCP_INVARIANTS, () => new OfflineMcpStub())).toEqual([]);
});

test("with no samples, none of a server's own tools is called", async () => {
  expect(await skipsOf(MCP_INVARIANTS, remote().make)).toEqual([
    "results-well-formed",
    "call-tool-agrees",
    "reports-tool-failure",
    "abort-ends-call",
    "close-ends-call",
  ]);
});

test("a client is closed even when its check hangs", async () => {
  const close = vi.fn(async () => {});
  const stuck = remote(() => ({ listTools: () => new Promise(() => {}), close }));
  await runConformance(MCP_INVARIANTS.slice(0, 1), { stuck }, { timeoutMs: 1 });
  expect(close).toHaveBeenCalledOnce();
});
