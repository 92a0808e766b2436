import { checkConfig } from "../../core/index.js";
import type { RemoteEmbedderOptions, RemoteProviderOptions } from "../remote/index.js";

/** A `BedrockRuntimeClient` from `@aws-sdk/client-bedrock-runtime`, described here so that no type depends on it. */
export interface BedrockClient {
  send(command: never, options: never): unknown;
}

export interface BedrockCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

export interface BedrockOptions extends RemoteProviderOptions<BedrockClient> {
  /** By default `AWS_REGION`, `AWS_DEFAULT_REGION` or the region of the AWS profile. */
  readonly region?: string;
  /** By default the SDK's credential chain, which is not used for a `baseUrl` that is not Bedrock's. */
  readonly credentials?: BedrockCredentials | (() => Promise<BedrockCredentials>);
  /** A Bedrock API key, sent as a bearer token in place of a signature. By default `AWS_BEARER_TOKEN_BEDROCK`. */
  readonly apiKey?: string;
  /** The id of the model behind a `model` that does not name it, such as an application inference profile's ARN. */
  readonly baseModel?: string;
}

export interface BedrockConverseProviderOptions extends BedrockOptions {
  /** Asks Bedrock to cache the tools, the system prompt and the history, on a model that can. Off by default. */
  readonly promptCaching?: boolean;
}

export interface BedrockEmbedderOptions extends BedrockOptions, RemoteEmbedderOptions<BedrockClient> {}

export function checkBedrockOptions(owner: string, options: BedrockOptions | undefined): void {
  const { client, region, credentials, apiKey, baseModel } = options ?? {};
  checkConfig(
    client === undefined || typeof client?.send === "function",
    `The client of ${owner} must be a BedrockRuntimeClient from the package "@aws-sdk/client-bedrock-runtime".`,
  );
  checkConfig(
    client === undefined || (region === undefined && credentials === undefined),
    `${owner} was given a client, which has its own region and credentials. Set them on the client instead.`,
  );
  checkConfig(
    region === undefined || (typeof region === "string" && /^[a-z\d-]+$/i.test(region)),
    `The region of ${owner} must be the name of an AWS region, such as "us-east-1".`,
  );
  checkConfig(
    credentials === undefined || typeof credentials === "function" || areCredentials(credentials),
    `The credentials of ${owner} must be { accessKeyId, secretAccessKey }, or an async function that gives them.`,
  );
  checkConfig(!credentials || !apiKey, `${owner} was given both credentials and apiKey. Pass only one of them.`);
  checkConfig(baseModel === undefined || typeof baseModel === "string", `The baseModel of ${owner} must be a string.`);
}

export function areCredentials(value: Partial<BedrockCredentials> | null | undefined): boolean {
  return [value?.accessKeyId, value?.secretAccessKey].every((part) => typeof part === "string" && part !== "");
}
