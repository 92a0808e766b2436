import { type Agent, diverged, type RunNode } from "../core/index.js";

/** The key of the agent at a position. The name is there to make paths readable. */
export const keyAt = (position: number, { name }: Agent): string => `${position}:${name}`;

/** Refuses a replay in which other agents stand at the positions: their work would be done a second time. */
export async function checkLineup(node: RunNode, agents: readonly Agent[], mode: string): Promise<void> {
  const now = `${mode} of ${agents.map(({ name }) => name).join(", ")}`;
  const before = await node.effect("@lineup", () => now);
  if (before !== now) throw diverged(node, node.path, `the ${before} is now a ${now}`);
}
