import { checkConfig, checkSpelling, hashOf, type JsonObject, type Tool } from "../../../../core/index.js";
import { type McpClient, McpClientTool } from "../../index.js";

export interface McpToolsOptions {
  /** Goes before each name, so that two servers can offer the same one: `docs` gives `docs_search`. */
  readonly prefix?: string;
  readonly signal?: AbortSignal;
}

/** The strictest limit among the model providers. */
const MAX_NAME = 64;

/** The tools that a server lists now, as ordinary tools. Its annotations set no trait. */
export async function mcpTools(client: McpClient, options: McpToolsOptions = {}): Promise<Tool<JsonObject>[]> {
  checkConfig(typeof client?.listTools === "function", "mcpTools needs an McpClient. Make one with mcpClients.make().");
  checkSpelling(options, ["prefix", "signal"]);
  const { prefix = "", signal } = options;
  checkConfig(typeof prefix === "string", "The prefix of mcpTools must be a string.");
  const start = /[^_-]$/.test(prefix) ? `${prefix}_` : prefix;
  const listed = await client.listTools({ signal });
  const plain = listed.map(({ name }) => forModels(start + name));
  return listed.map(({ name, title, description, inputSchema = { type: "object" } }) => {
    const whole = start + name;
    const safe = forModels(whole);
    // The hash is of the name alone, so a resumed run finds its tool whatever the order of the list.
    const clashes = safe !== whole && plain.indexOf(safe) !== plain.lastIndexOf(safe);
    const shown = clashes || safe.length > MAX_NAME ? `${safe.slice(0, MAX_NAME - 9)}_${hashOf(whole).hex(8)}` : safe;
    const about = { description: description || title, parameters: inputSchema, remoteName: name };
    return new McpClientTool(shown, client, about);
  });
}

const forModels = (name: string) => name.replace(/[^\w-]/g, "_").replace(/^(?=[\d-])/, "_");
