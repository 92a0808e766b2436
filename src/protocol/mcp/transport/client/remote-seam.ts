import type { McpCallOptions, McpClient, McpContent } from "../../index.js";

interface Listed {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
}

type Resource = Listed & { readonly uri: string; readonly mimeType?: string };
type Template = Listed & { readonly uriTemplate: string; readonly mimeType?: string };
type Prompt = Listed & { readonly arguments?: readonly (Listed & { readonly required?: boolean })[] };
type Contents = Extract<McpContent, { type: "resource" }>["resource"];
type ListOptions = Pick<McpCallOptions, "signal">;

/** A skill as its server lists it. Hand it to `readSkill` unchanged: its files are checked against it. */
export interface McpSkill {
  readonly uri: string;
  readonly frontmatter: { readonly name: string; readonly description: string; readonly [field: string]: unknown };
  /** Its files, unless the server makes them on demand. */
  readonly resources?: readonly { readonly uri: string; readonly digest: string; readonly size: number }[] | string;
}

export interface PromptResult {
  readonly description?: string;
  readonly messages: readonly { readonly role: "user" | "assistant"; readonly content: McpContent }[];
}

/** The client of a real server. Each list is whole and fresh, and is empty only if the server offers nothing. */
export interface RemoteMcpClient extends McpClient {
  listResources(options?: ListOptions): Promise<Resource[]>;
  listResourceTemplates(options?: ListOptions): Promise<Template[]>;
  readResource(uri: string, options?: McpCallOptions): Promise<Contents[]>;
  /** Fetches none of their files. */
  listSkills(options?: ListOptions): Promise<McpSkill[]>;
  /** The skill's `SKILL.md`, or another of its files. `verified` is false where the listing has no digest for it. */
  readSkill(skill: McpSkill, path?: string, options?: ListOptions): Promise<Contents & { readonly verified: boolean }>;
  listPrompts(options?: ListOptions): Promise<Prompt[]>;
  getPrompt(name: string, args?: Readonly<Record<string, string>>, options?: McpCallOptions): Promise<PromptResult>;
}
