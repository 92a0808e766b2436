import { readEnv } from "../remote/index.js";
import type { BedrockCredentials, BedrockOptions } from "./options.js";

const VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"];
/** Temporary credentials are replaced for as long as a process lives, so only the latest values are kept. */
const MOST_KEPT = 16;

const partsOf = (credentials: BedrockCredentials) => [
  credentials.accessKeyId,
  credentials.secretAccessKey,
  credentials.sessionToken,
];

/** What must stay out of errors. AWS quotes the session token when it refuses a signature, wherever that came from. */
export class Secrets {
  readonly #given: readonly (string | undefined)[];
  readonly #seen = new Set<string>();

  constructor({ apiKey, credentials }: BedrockOptions) {
    this.#given = [apiKey, ...(typeof credentials === "object" ? partsOf(credentials) : [])];
  }

  list(): (string | undefined)[] {
    return [...this.#given, ...this.#seen, ...VARIABLES.map(readEnv)];
  }

  noteCredentials(credentials: BedrockCredentials): void {
    this.#note(partsOf(credentials));
  }

  noteHeaders(headers: Readonly<Record<string, string | undefined>>): void {
    const key = /(?:^Bearer |Credential=)((?<==)[^/]+|.+)/.exec(headers.authorization ?? headers.Authorization ?? "");
    this.#note([key?.[1], headers["x-amz-security-token"]]);
  }

  #note(values: readonly (string | undefined)[]): void {
    for (const value of values) {
      if (!value) continue;
      this.#seen.delete(value);
      this.#seen.add(value);
    }
    for (const oldest of [...this.#seen].slice(0, -MOST_KEPT)) this.#seen.delete(oldest);
  }
}
