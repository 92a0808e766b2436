// An MCP server on standard input and output. Each refund adds a line to the file that is its argument.
import { appendFileSync } from "node:fs";
import { functionTool } from "spineagent";
import { McpService } from "spineagent/mcp";
import { z } from "zod";

const [ledger = "ledger.txt"] = process.argv.slice(2);

const refund = functionTool({
  name: "refund",
  description: "Refunds an order.",
  parameters: z.object({ order: z.string() }),
  run: ({ order }) => {
    appendFileSync(ledger, `${order}\n`);
    return `Order ${order} is refunded.`;
  },
});

await new McpService({ name: "payments", tools: [refund] }).stdio();
