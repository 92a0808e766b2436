import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { callTool, ScriptedProvider } from "../../src/index.js";
import { mcpClients, mcpTools } from "../../src/protocol/mcp/transport/client/index.js";
import { closing, here, LOOPBACK, listening, scratch } from "./client.fixture.js";

const program = (name: string) => here(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const launch = (...args: string[]) => ({
  command: process.execPath,
  args,
  env: { HOME: scratch() },
  stderr: "ignore" as const,
});
const byName = async (client) => Object.fromEntries((await mcpTools(client)).map((tool) => [tool.name, tool]));

describe.each(["v1", "v2"] as const)("on %s", (sdk) => {
  test.each(["stdio", "http"])("server-everything works over %s", async (kind) => {
    const server =
      kind === "http" &&
      (await listening(program("everything"), ["streamableHttp"], { PORT: "0", HOME: scratch() }, ["-r", LOOPBACK]));
    if (server) onTestFinished(server.stop);
    const place = server ? { url: server.url } : launch(program("everything"), "stdio");
    const client = closing(
      mcpClients.make(kind, { ...place, sdk, sampling: new ScriptedProvider(["Sampled."]), onWarning() {} }),
    );
    const tools = await byName(client);
    expect(tools["simulate-research-query"]).toBeUndefined();
    expect((await callTool(tools["get-sum"], { a: 2, b: 3 })).output).toContain("5");
    expect((await callTool(tools["get-tiny-image"], {})).content).toMatchObject([{ type: "image_url" }]);
    expect((await callTool(tools["get-resource-links"], { count: 1 })).output).toContain("[resource ");
    expect((await callTool(tools["get-structured-content"], { location: "Chicago" })).value).toHaveProperty(
      "temperature",
    );
    expect((await callTool(tools["trigger-sampling-request"], { prompt: "Hi" })).output).toContain("Sampled.");

    const progress = [];
    await client.callTool(
      "trigger-long-running-operation",
      { duration: 0.02, steps: 2 },
      { onProgress: (update) => progress.push(update.progress) },
    );
    expect(progress).toEqual([1, 2]);

    const form = tools["trigger-elicitation-request"];
    const { state, pending } = await callTool(form, {});
    const decisions = { [pending[0].id]: { answer: { name: "Ada" } } };
    expect((await callTool(form, {}, { resume: state, decisions })).output).toContain("Ada");

    const [{ uri }] = await client.listResources();
    expect(await client.readResource(uri)).toMatchObject([{ uri, text: expect.any(String) }]);
    await expect(client.readResource("demo://nothing")).rejects.toThrow("not found");
    expect(await client.listResourceTemplates()).not.toEqual([]);
    expect((await client.listPrompts()).map(({ name }) => name)).toContain("args-prompt");
    expect((await client.getPrompt("args-prompt", { city: "Oslo" })).messages[0].content.text).toContain("Oslo");
  });

  test("server-filesystem works, and the model gets one copy of a file", async () => {
    const folder = scratch();
    const tools = await byName(closing(mcpClients.make("stdio", { ...launch(program("filesystem"), folder), sdk })));
    const path = join(folder, "a.txt");
    await callTool(tools.write_file, { path, content: "héllo" });
    expect((await callTool(tools.read_text_file, { path })).output).toBe("héllo");
    expect((await callTool(tools.read_text_file, { path: join(folder, "absent") })).isError).toBe(true);
    await callTool(tools.write_file, { path: `${path}.png`, content: "pixels" });
    expect(await callTool(tools.read_media_file, { path: `${path}.png` })).toMatchObject({
      output: "",
      content: [{ type: "image_url" }],
    });
  });
});
