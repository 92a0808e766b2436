import { checkConfig, checkName, toText } from "../../../../core/index.js";
import type { McpServedResource, ResourceHandler } from "./api.js";

export interface ServedResource {
  readonly resource: McpServedResource;
  readonly handler: ResourceHandler;
  readonly isTemplate: boolean;
  /** The decoded variables of a URI that is this resource's. */
  match(uri: string): Record<string, string> | undefined;
}

/** Matching takes more than linear time when a template has several variables. */
const MAX_URI_LENGTH = 2048;
const VARIABLE = /\{(\+?)(\w+)\}/g;

export function serveResource(resource: McpServedResource, handler: ResourceHandler): ServedResource {
  const name = checkName(resource?.name, "An MCP resource");
  const { uri: template } = resource;
  checkConfig(
    typeof handler === "function",
    `The MCP resource "${name}" needs a handler: (variables, context) => text.`,
  );
  checkConfig(
    /^[a-z][\w+.-]*:/i.test(template),
    `The MCP resource "${name}" needs a uri with a scheme, such as notes://today.`,
  );
  checkConfig(
    !/[{}]/.test(template.replace(VARIABLE, "")),
    `The uri of the MCP resource "${name}" may hold only variables of the forms {name} and {+name}.`,
  );
  const names = Array.from(template.matchAll(VARIABLE), ([, , variable]) => variable);
  const source = template.replace(/\{\+?\w+\}|[^\w]/g, (piece) => {
    if (piece.length === 1) return `\\${piece}`;
    return piece.startsWith("{+") ? "(.+)" : "([^/?#]+)";
  });
  const pattern = new RegExp(`^${source}$`);
  const match = (uri: string) => {
    const values = uri.length > MAX_URI_LENGTH ? undefined : pattern.exec(uri)?.slice(1);
    try {
      return values && Object.fromEntries(values.map((value, index) => [names[index], decodeURIComponent(value)]));
    } catch {
      return undefined;
    }
  };
  return { resource, handler, isTemplate: names.length > 0, match };
}

export function listedResource({ resource, isTemplate }: ServedResource): object {
  const { uri, complete: _complete, ...listed } = resource;
  return { ...listed, [isTemplate ? "uriTemplate" : "uri"]: uri };
}

/** The result of `resources/read`, from what a handler returned. */
export function resourceResult(uri: string, { mimeType }: McpServedResource, returned: unknown): object {
  if (returned instanceof Uint8Array) {
    const blob = btoa(Array.from(returned, (byte) => String.fromCharCode(byte)).join(""));
    return { contents: [{ uri, mimeType: mimeType ?? "application/octet-stream", blob }] };
  }
  const type = mimeType ?? (typeof returned === "string" ? "text/plain" : "application/json");
  return { contents: [{ uri, mimeType: type, text: toText(returned, `The resource "${uri}"`) }] };
}
