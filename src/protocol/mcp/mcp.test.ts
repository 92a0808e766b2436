import { expect, test } from "vitest";
import { callTool, McpClientTool, OfflineMcpStub, SyntaxToolPolicy, ToolUsingAgent } from "../../index.js";
import { failureOf, gate, never } from "../../runs.fixture.js";
import { mcpClients } from "./transport/index.js";

function serving(handler, tool = {}) {
  const stub = new OfflineMcpStub();
  stub.registerTool({ name: "t", ...tool }, handler);
  return stub;
}

test("a stub's tool works in an agent", async () => {
  const stub = mcpClients.make("offline");
  stub.registerTool({ name: "upper" }, (args) => ({ result: String(args.s).toUpperCase() }));
  expect(await stub.listTools()).toEqual([{ name: "upper", inputSchema: { type: "object" } }]);
  expect(await stub.callTool("upper", { s: "hi" })).toEqual({ result: "HI" });
  const shouter = new ToolUsingAgent("shouter", new SyntaxToolPolicy(), [
    new McpClientTool("upper", stub, { argKey: "s" }),
  ]);
  expect((await shouter.step("upper: hi")).output).toBe("HI");
});

test.each([
  ["text", { result: "text" }, "text"],
  [5, { result: 5 }, "5"],
  [{ a: 1 }, { a: 1 }, '{"a":1}'],
  [{ content: "a file" }, { content: "a file" }, '{"content":"a file"}'],
  [{ content: [{ type: "text", text: "block" }] }, { result: "block" }, "block"],
  [{ content: [], structuredContent: { a: 1 } }, { a: 1 }, '{"a":1}'],
  [undefined, { result: "" }, ""],
])("a handler's %j reaches the caller and the model", async (returned, object, output) => {
  const stub = serving(() => returned);
  expect(await stub.callTool("t", {})).toEqual(object);
  expect((await new McpClientTool("t", stub).run("x")).output).toBe(output);
});

test("images become content parts, and other blocks are named", async () => {
  const content = [
    { type: "image", data: "AA==", mimeType: "image/png" },
    { type: "resource_link", uri: "file:///a", name: "a" },
  ];
  expect(
    await new McpClientTool(
      "t",
      serving(() => ({ content })),
    ).run(""),
  ).toEqual({
    tool: "t",
    output: "[resource a: file:///a]",
    content: [{ type: "image_url", image_url: { url: "data:image/png;base64,AA==" } }],
  });
});

test("a handler that throws is isError, a rejection of callTool, and an error result", async () => {
  const stub = serving(() => Promise.reject(new Error("boom")));
  expect(await stub.callToolResult("t", {})).toEqual({ content: [{ type: "text", text: "boom" }], isError: true });
  expect((await failureOf(stub.callTool("t", {}))).code).toBe("tool_failed");
  expect(await callTool(new McpClientTool("t", stub), "x")).toMatchObject({ isError: true, output: "boom" });
});

test("arguments and results are held to the tool's schemas", async () => {
  const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const stub = serving(({ n }) => ({ n: n || "zero" }), { inputSchema: schema, outputSchema: schema });
  await expect(stub.callTool("t", {})).rejects.toThrow("Invalid arguments");
  await expect(stub.callTool("t", { n: 0 })).rejects.toThrow("Invalid result");
  expect((await callTool(new McpClientTool("t", stub, { parameters: schema }), { n: 1 })).value).toEqual({ n: 1 });
});

test("an unknown tool lists the known ones, and a taken name is refused", async () => {
  const stub = serving(() => 1);
  await expect(stub.callTool("nope", {})).rejects.toThrow("Choose one of t.");
  expect(() => stub.registerTool({ name: "t" }, () => 2)).toThrow("is taken");
});

test("progress becomes tool.progress", async () => {
  const events = [];
  const stub = serving((_args, { progress }) => progress({ progress: 1, total: 2 }));
  await callTool(new McpClientTool("t", stub), "x", { onEvent: (event) => events.push(event) });
  expect(events[1]).toMatchObject({ type: "tool.progress", progress: { progress: 1, total: 2 } });
});

test("closing stops the calls in flight, and later ones", async () => {
  const started = gate();
  const stub = serving((_args, { signal }) => started.open(signal) ?? never());
  const call = failureOf(stub.callTool("t", {}));
  const signal = await started;
  await stub.close();
  expect([(await call).code, signal.aborted, (await failureOf(stub.listTools())).code]).toEqual([
    "closed",
    true,
    "closed",
  ]);
});
