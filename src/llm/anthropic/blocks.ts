import type { JsonObject } from "../../core/index.js";

/** A content block, in a request or a reply. Only the fields that are read are named: the rest pass through. */
export interface Block extends JsonObject {
  readonly type: string;
  readonly text?: string;
  readonly citations?: readonly JsonObject[] | null;
  readonly thinking?: string;
  readonly signature?: string;
  readonly id?: string;
  readonly name?: string;
  readonly tool_use_id?: string;
}

export interface Turn {
  readonly role: "user" | "assistant";
  readonly content: readonly Block[];
}

export const isThinking = ({ type }: Block): boolean => type === "thinking" || type === "redacted_thinking";

/** A call that Anthropic runs itself, such as `server_tool_use` or `mcp_tool_use`. */
export const isServerCall = ({ type }: Block): boolean => type.endsWith("_tool_use");

/** Blank text is refused, and so is text that was cut in the middle of an emoji. */
export function textBlocks(text: string | null | undefined): Block[] {
  return text?.trim() ? [{ type: "text", text: text.toWellFormed() }] : [];
}

/** Blocks that the API takes: a blank one joins the text before it, or is left out. */
export function withoutBlanks(blocks: readonly Block[]): Block[] {
  const kept: Block[] = [];
  for (const block of blocks) {
    const last = kept.at(-1);
    if (block.type !== "text" || block.text?.trim()) kept.push(block);
    else if (last?.type === "text") kept[kept.length - 1] = { ...last, text: `${last.text}${block.text ?? ""}` };
  }
  return kept;
}

/** Adds to the last turn if it has the same role. */
export function addTurn(turns: Turn[], role: Turn["role"], content: readonly Block[]): void {
  const last = turns.at(-1);
  if (last?.role === role) turns[turns.length - 1] = { role, content: [...last.content, ...content] };
  else turns.push({ role, content });
}
