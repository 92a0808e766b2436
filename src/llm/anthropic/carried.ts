import { type AssistantMessage, hashOf, isObject, type JsonObject } from "../../core/index.js";
import { type Block, textBlocks, withoutBlanks } from "./blocks.js";

/**
 * What Anthropic needs sent back with its message. It rides in `provider_data.anthropic`. Text and calls appear only
 * as placeholders, to be filled from the message: an edit to either is then what the model sees, and no copy of
 * what a hook removed lives on here.
 */
export type Carried = {
  readonly blocks?: readonly Block[];
  /** Of the text that the placeholders divide by their `length`. */
  readonly text_hash?: string;
  /** Where the server was running code. */
  readonly container?: string;
  /** The server had more to do, and goes on if this message is the last. */
  readonly paused?: boolean;
};

const hashText = (text: string) => hashOf(text).hex(12);

/** Nothing is carried for plain text and calls, which the message itself describes. */
export function carry(blocks: readonly Block[], state: Pick<Carried, "container" | "paused">): JsonObject | undefined {
  const layout = blocks.map((block): Block => {
    if (block.type === "text") {
      const { type, text = "", citations } = block;
      return { type, length: text.length, ...(citations?.length && { citations }) };
    }
    if (block.type !== "tool_use") return block;
    const { id: _id, name: _name, input: _input, caller, toolset_name: toolset, ...rest } = block;
    const indirect = isObject(caller) && caller.type !== "direct";
    return { ...rest, ...(indirect && { caller }), ...(toolset ? { toolset_name: toolset } : {}) };
  });
  const plain = layout.every((block, at) =>
    block.type === "text" ? at === 0 && !block.citations : block.type === "tool_use" && Object.keys(block).length === 1,
  );
  if (plain && !state.container && !state.paused) return undefined;
  const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { anthropic: { blocks: layout, text_hash: hashText(text), ...state } };
}

export function carriedBy({ provider_data: data }: AssistantMessage): Carried {
  const own = data?.anthropic;
  const isBlock = (block: unknown) => isObject(block) && typeof block.type === "string";
  return isObject(own) && Array.isArray(own.blocks) && own.blocks.every(isBlock) ? (own as Carried) : {};
}

/** The blocks of a message in their first order. `calls` are its calls as they are now, and fill places in turn. */
export function restore(message: AssistantMessage, calls: readonly Block[]): Block[] {
  const { blocks: layout = [], text_hash: hash } = carriedBy(message);
  const text = message.content ?? "";
  const intact = hash !== undefined && hash === hashText(text);
  // Edited text cannot be divided as before, and the citations no longer describe it.
  let whole = intact && text ? [] : textBlocks(text || message.refusal);
  const lastText = layout.findLast(({ type }) => type === "text");
  const waiting = [...calls];
  const blocks: Block[] = [];
  let offset = 0;
  for (const place of layout) {
    if (place === lastText || (!lastText && place.type === "tool_use")) {
      blocks.push(...whole);
      whole = [];
    }
    if (place.type === "tool_use") blocks.push(...waiting.splice(0, 1).map((call) => ({ ...place, ...call })));
    else if (place.type !== "text") blocks.push(place);
    else if (intact) {
      const { length, ...rest } = place;
      blocks.push({ ...rest, text: text.slice(offset, offset + Number(length)).toWellFormed() });
      offset += Number(length);
    }
  }
  return withoutBlanks([...blocks, ...whole, ...waiting]);
}
