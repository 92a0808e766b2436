import { setTimeout as sleep } from "node:timers/promises";
import { McpService, type McpServiceOptions } from "../../src/protocol/mcp/transport/index.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAAB9AAACABAAZGF0YQIAAAA=";

const text = (value: string) => ({ type: "text", text: value }) as const;
const image = { type: "image", data: PNG, mimeType: "image/png" } as const;
const embedded = (uri: string) =>
  ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } }) as const;
const fromUser = (...blocks) => blocks.map((content) => ({ role: "user" as const, content }));
const fields = (names: string[], type = "string") => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type }])),
  required: names,
});
const form = (name: string, type?: string) => ({ message: `Give ${name}.`, requestedSchema: fields([name], type) });
const prompting = (prompt: string) => ({ messages: fromUser(text(prompt)), maxTokens: 100 });
const titled = (...values: string[]) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

/** What the official suite expects a server to offer, written on the public API alone. */
export function conformanceServer(options: McpServiceOptions): McpService {
  const server = new McpService({ name: "conformance", version: "1.0.0", ...options });
  const tool = (name: string, handler: Parameters<McpService["registerTool"]>[1], inputSchema?) =>
    server.registerTool({ name, description: `The fixture ${name}.`, inputSchema }, handler);
  const prompt = (name: string, handler: Parameters<McpService["registerPrompt"]>[1], names: string[] = []) => {
    const args = names.map((argument) => ({ name: argument, description: argument, required: true }));
    server.registerPrompt({ name, description: `The fixture ${name}.`, arguments: args }, handler);
  };
  const resource = (uri: string, mimeType: string, handler: Parameters<McpService["registerResource"]>[1]) =>
    server.registerResource({ uri, name: uri, description: `The fixture ${uri}.`, mimeType }, handler);
  const eliciting = (name: string, properties: object) =>
    tool(name, async (_args, { elicit }) => {
      const { action, content } = await elicit("form", {
        message: "Fill this in.",
        requestedSchema: { type: "object", properties },
      });
      return `Elicitation completed: action=${action}, content=${JSON.stringify(content)}`;
    });

  tool("test_simple_text", () => "This is a simple text response for testing.");
  tool("test_image_content", () => ({ content: [image] }));
  tool("test_audio_content", () => ({ content: [{ type: "audio", data: WAV, mimeType: "audio/wav" }] }));
  tool("test_embedded_resource", () => ({ content: [embedded("test://embedded-resource")] }));
  tool("test_multiple_content_types", () => ({ content: [text("Several:"), image, embedded("test://mixed")] }));
  tool("test_error_handling", () => Promise.reject(new Error("This tool always fails.")));
  for (const name of ["test_tool_with_logging", "test_logging_tool"]) {
    tool(name, async (_args, { log }) => {
      for (const stage of ["started", "processing data", "completed"]) await sleep(20, log("info", `Tool ${stage}`));
      return "Logged.";
    });
  }
  tool("test_tool_with_progress", async (_args, context) => {
    for (const progress of [0, 50, 100]) await sleep(20, context.progress({ progress, total: 100 }));
    return "Done.";
  });
  tool("test_sampling", (args, { sample }) => sample("reply", prompting(String(args.prompt))), fields(["prompt"]));
  tool(
    "test_elicitation",
    ({ message }, { elicit }) =>
      elicit("user", { message: String(message), requestedSchema: fields(["username", "email"]) }),
    fields(["message"]),
  );
  eliciting("test_elicitation_sep1034_defaults", {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  });
  eliciting("test_elicitation_sep1330_enums", {
    untitledSingle: { type: "string", enum: ["option1", "option2", "option3"] },
    titledSingle: { type: "string", oneOf: titled("value1", "value2", "value3") },
    legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
    untitledMulti: { type: "array", items: { type: "string", enum: ["option1", "option2", "option3"] } },
    titledMulti: { type: "array", items: { anyOf: titled("value1", "value2", "value3") } },
  });

  tool("test_missing_capability", (_args, { sample }) => sample("reply", prompting("Hello")));
  tool("test_streaming_elicitation", (_args, { elicit }) => elicit("name", form("name")));
  tool("test_trigger_tool_change", () => server.removeTool("passing") || tool("passing", () => "Here."));
  tool("test_trigger_prompt_change", () => server.removePrompt("passing") || prompt("passing", () => "Here."));

  const asking = (name: string, handler: Parameters<typeof tool>[1]) =>
    tool(`test_input_required_result_${name}`, handler);
  asking(
    "elicitation",
    async (_args, { elicit }) => `Hello, ${(await elicit("user_name", form("name"))).content?.name}!`,
  );
  asking("sampling", (_args, { sample }) => sample("capital_question", prompting("What is the capital of France?")));
  asking("list_roots", (_args, { roots }) => roots("client_roots"));
  for (const name of ["request_state", "tampered_state"]) {
    asking(name, async (_args, { elicit }) => `state-ok: ${(await elicit("confirm", form("ok", "boolean"))).action}`);
  }
  asking("multiple_inputs", (_args, { elicit, sample, roots }) =>
    Promise.all([elicit("user_name", form("name")), sample("greeting", prompting("Greet me")), roots("client_roots")]),
  );
  asking("multi_round", async (_args, { elicit }) => [
    await elicit("step1", form("name")),
    await elicit("step2", form("color")),
  ]);
  asking("capabilities", (_args, { supports, elicit, sample }) =>
    Promise.all([
      supports.elicitation && elicit("name", form("name")),
      supports.sampling && sample("reply", prompting("Hello")),
    ]),
  );

  resource("test://static-text", "text/plain", () => "This is the content of the static text resource.");
  resource("test://static-binary", "image/png", () => Buffer.from(PNG, "base64"));
  resource("test://watched-resource", "text/plain", () => "Watched.");
  resource("test://template/{id}/data", "application/json", ({ id }) => ({ id, data: `Data for ID: ${id}` }));

  prompt("test_simple_prompt", () => "This is a simple prompt for testing.");
  prompt("test_prompt_with_arguments", ({ arg1, arg2 }) => `arg1='${arg1}', arg2='${arg2}'`, ["arg1", "arg2"]);
  prompt("test_prompt_with_embedded_resource", ({ resourceUri }) => fromUser(embedded(resourceUri), text("Read it.")), [
    "resourceUri",
  ]);
  prompt("test_prompt_with_image", () => fromUser(image, text("Describe it.")));
  prompt("test_input_required_result_prompt", async (_args, { elicit }) =>
    JSON.stringify(await elicit("user_context", form("context"))),
  );
  return server;
}
