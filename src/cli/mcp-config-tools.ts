import { isSpineError, type Tool } from "../core/index.js";
import { loadMcpConfig, mcpTools } from "../protocol/mcp/transport/index.js";
import { printableLine } from "./printable.js";
import type { Terminal } from "./terminal.js";
import { UsageError } from "./usage-error.js";

/** The tools of every server in `file`. A server that shares a tool's name, with `taken` too, has its own before each. */
export async function mcpConfigTools(
  file: string,
  cwd: string | undefined,
  taken: readonly Tool[],
  terminal?: Terminal,
): Promise<Tool[]> {
  const onWarning = (message: string) => terminal?.err(`warning: ${printableLine(message)}\n`);
  const clients = await loadMcpConfig(file, { cwd, onWarning }).catch((error: unknown) => {
    throw isSpineError(error) && error.code === "invalid_config" ? new UsageError(error.message) : error;
  });
  const servers = Object.entries(clients);
  if (servers.length === 0) throw new UsageError(`${file} has no enabled server. Add one, or leave out --mcp-config.`);
  terminal?.defer(() => Promise.all(servers.map(([, client]) => client.close())));
  const lists = await Promise.all(
    servers.map(async ([prefix, client]) => ({ prefix, client, tools: await mcpTools(client) })),
  );
  const names = [...taken, ...lists.flatMap(({ tools }) => tools)].map(({ name }) => name);
  const clashes = ({ name }: Tool) => names.indexOf(name) !== names.lastIndexOf(name);
  const named = lists.map(({ prefix, client, tools }) => (tools.some(clashes) ? mcpTools(client, { prefix }) : tools));
  return (await Promise.all(named)).flat();
}
