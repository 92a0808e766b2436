import type { Client } from "@modelcontextprotocol/client";
import { type JsonObject, messageOf, missingDependency, SpineError } from "../../../../core/index.js";

/** The two uses of the skills extension. The SDK makes the requests for each, and checks what comes back. */
export const LIST_SKILLS = "skills/list";
export const READ_SKILL = "skills/read";

export const isSkillsMethod = (method: string): boolean => method === LIST_SKILLS || method === READ_SKILL;

export function skillsNeedV2(cause?: unknown): SpineError {
  return missingDependency(
    "@modelcontextprotocol/client",
    "The skills extension of MCP",
    cause ?? "the v1 SDK is in use",
  );
}

export async function requestSkills(
  client: Client,
  method: string,
  { skill, path }: JsonObject,
  options: { readonly signal: AbortSignal; readonly timeout: number },
): Promise<JsonObject> {
  let extension: typeof import("@modelcontextprotocol/client/ext/skills");
  try {
    extension = await import("@modelcontextprotocol/client/ext/skills");
  } catch (error) {
    throw skillsNeedV2(error);
  }
  const skills = new extension.SkillsClient(client, { skipInvalid: true });
  if (method === LIST_SKILLS) return (await skills.list({}, options)) as unknown as JsonObject;
  try {
    const { uri, mimeType, text, bytes, verified } = await skills.read(
      skill as never,
      path as string | undefined,
      options,
    );
    const body = text === undefined ? { blob: Buffer.from(bytes).toString("base64") } : { text };
    return { uri, ...(mimeType && { mimeType }), ...body, verified };
  } catch (error) {
    if (!(error instanceof extension.SkillVerificationError)) throw error;
    throw new SpineError(
      "bad_response",
      `A skill's file does not match its listing (${messageOf(error)}). Do not use it.`,
      {
        context: { reason: error.reason },
      },
    );
  }
}
