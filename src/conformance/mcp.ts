import { isObject } from "../core/index.js";
import type { McpClient } from "../protocol/mcp/index.js";
import { ensure, ensureIs, ensureJson, ensureRejects, ensureSame, ensureText } from "./assertions.js";
import type { Invariant } from "./invariant.js";
import { type McpSample, onEachCall, samplesFor } from "./mcp-calls.js";

type McpInvariant = Invariant<McpClient, McpSample, "cancellation" | "determinism">;

const UNKNOWN_TOOL = "conformance_no_such_tool";
const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];

/** Expects `stop` to end a call that hangs. */
async function interrupt(client: McpClient, call: Promise<unknown>, code: string | undefined, stop: () => unknown) {
  // A round trip, so that the call has reached the server.
  await Promise.all([ensureRejects("The call in flight", code, () => call), client.listTools().then(stop)]);
}

async function ensureAllReject(client: McpClient, code: string, signal?: AbortSignal): Promise<void> {
  await ensureRejects("listTools()", code, () => client.listTools({ signal }));
  await ensureRejects("callToolResult()", code, () => client.callToolResult(UNKNOWN_TOOL, {}, { signal }));
  await ensureRejects("callTool()", code, () => client.callTool(UNKNOWN_TOOL, {}, { signal }));
}

/** A bare factory has no teardown, and an open client may hold a process. Faults of `close` have their own check. */
const closing = (invariant: McpInvariant): McpInvariant => ({
  ...invariant,
  check(client, trial) {
    trial.defer(() => (async () => client.close())().catch(() => {}));
    return invariant.check(client, trial);
  },
});

const INVARIANTS: readonly McpInvariant[] = [
  {
    name: "lists-well-formed",
    reason: "Each listed tool has a name of its own and an inputSchema for an object: a model is sent them.",
    async check(client, trial) {
      const samples = samplesFor(client, trial);
      const tools = await client.listTools({ signal: trial.signal });
      ensureIs(Array.isArray(tools), "The list", tools, "an array");
      const names = new Set<string>();
      for (const { name, inputSchema } of tools) {
        ensureText(name, "A tool's name");
        ensure(!names.has(name), `"${name}" is listed twice.`);
        ensureSame(inputSchema?.type, "object", `inputSchema.type of "${name}"`);
        names.add(name);
      }
      for (const { name } of samples) ensure(names.has(name), `The tool "${name}" is not listed.`);
    },
  },
  {
    name: "results-well-formed",
    reason: "A call that succeeds gives content blocks in JSON, and no isError: McpClientTool reads them.",
    check: onEachCall(undefined, async (client, { name, args }) => {
      const result = await client.callToolResult(name, args);
      const { content, structuredContent = {}, isError } = result;
      const blocks = Array.isArray(content) && content.every((block) => BLOCK_TYPES.includes(block?.type));
      ensureIs(blocks, "content", content, "an array of content blocks");
      ensureIs(isObject(structuredContent), "structuredContent", structuredContent, "an object");
      ensureIs(!isError, "The result", result, "a success");
      ensureJson(result, "The result");
    }),
  },
  {
    name: "call-tool-agrees",
    reason: "callTool() gives the structuredContent of the result, or else { result: text }, whatever the transport.",
    needs: ["determinism"],
    check: onEachCall(undefined, async (client, { name, args }) => {
      const { structuredContent, content } = await client.callToolResult(name, args);
      const value = await client.callTool(name, args);
      if (structuredContent) return ensureSame(value, structuredContent, "The value of callTool()");
      const text = value?.result;
      const whole =
        typeof text === "string" && content.every((block) => block.type !== "text" || text.includes(block.text));
      ensureIs(whole, "The value of callTool()", value, "{ result } with the result's text");
    }),
  },
  {
    name: "reports-tool-failure",
    reason: "A failure or invalid arguments give isError, and tool_failed from callTool(), never a success.",
    check: onEachCall("fails", async (client, { name, args }) => {
      ensureSame((await client.callToolResult(name, args)).isError, true, "isError");
      await ensureRejects("callTool()", "tool_failed", () => client.callTool(name, args));
    }),
  },
  {
    name: "rejects-unknown-tool",
    reason: "A call of an unknown tool rejects, so that a wrong name is not taken for a tool that failed.",
    check: (client, trial) =>
      trial.each([UNKNOWN_TOOL], async (name) => {
        await ensureRejects("callToolResult()", undefined, () => client.callToolResult(name, {}));
        await ensureRejects("callTool()", undefined, () => client.callTool(name, {}));
      }),
  },
  {
    name: "obeys-abort",
    reason: "Every method rejects with cancelled when its signal has aborted, so a stopped run starts nothing more.",
    needs: ["cancellation"],
    check: (client) => ensureAllReject(client, "cancelled", AbortSignal.abort()),
  },
  {
    name: "abort-ends-call",
    reason: "A call in flight rejects with cancelled once its signal aborts, even if the tool takes no notice.",
    needs: ["cancellation"],
    check: onEachCall("hangs", (client, { name, args }) => {
      const controller = new AbortController();
      const call = client.callToolResult(name, args, { signal: controller.signal });
      return interrupt(client, call, "cancelled", () => controller.abort());
    }),
  },
  {
    name: "stays-closed",
    reason: "After close() every call rejects with closed, and closing again is fine, so that shutting down is safe.",
    async check(client) {
      await client.close();
      await ensureAllReject(client, "closed");
      await client.close();
    },
  },
  {
    name: "close-ends-call",
    reason: "close() rejects the calls in flight, so that nothing waits on a client that is gone.",
    check: onEachCall("hangs", (client, { name, args }) =>
      interrupt(client, client.callToolResult(name, args), undefined, () => client.close()),
    ),
  },
];

/**
 * A server's own tools are called only through samples, as they may do anything. A client that is also an `McpServer`
 * needs none: the pack registers tools of its own. Each client is closed after its check.
 */
export const MCP_INVARIANTS: readonly McpInvariant[] = /* @__PURE__ */ INVARIANTS.map(closing);
