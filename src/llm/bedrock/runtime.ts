import type * as Sdk from "@aws-sdk/client-bedrock-runtime";
import { isObject, missingDependency, SpineError } from "../../core/index.js";
import { LONGEST_MS, readEnv } from "../remote/index.js";
import { authConfig, findRegion, isForeign, noCredentials } from "./access.js";
import { GatewayHandler, type Handler, type HttpRequest } from "./gateway-handler.js";
import type { BedrockClient, BedrockOptions } from "./options.js";
import type { Secrets } from "./secrets.js";

/** The operations of the SDK that are used here. Each makes one attempt. */
export interface Runtime {
  converse(input: Sdk.ConverseCommandInput, signal: AbortSignal): Promise<Sdk.ConverseCommandOutput>;
  converseStream(input: Sdk.ConverseStreamCommandInput, signal: AbortSignal): Promise<Sdk.ConverseStreamCommandOutput>;
  invoke(input: Sdk.InvokeModelCommandInput, signal: AbortSignal): Promise<Sdk.InvokeModelCommandOutput>;
}

type Next = (args: { readonly request: HttpRequest }) => unknown;

interface Command {
  readonly middlewareStack: { add(middleware: never, options: never): void };
}

export async function openRuntime(owner: string, options: BedrockOptions, secrets: Secrets): Promise<Runtime> {
  let sdk: typeof Sdk;
  try {
    sdk = await import("@aws-sdk/client-bedrock-runtime");
  } catch (error) {
    throw missingDependency("@aws-sdk/client-bedrock-runtime", owner, error);
  }
  const client = options.client ?? (await makeClient(sdk, owner, options, secrets));

  async function send<Output>(command: Command, abortSignal: AbortSignal): Promise<Output> {
    const use = (middleware: (next: Next) => Next, place: object) =>
      command.middlewareStack.add(middleware as never, place as never);
    // Unlike `maxAttempts`, this also turns off the retries of a client that the user made.
    use((next) => next, { name: "retryMiddleware", step: "finalizeRequest", priority: "high", override: true });
    const noteSecrets =
      (next: Next): Next =>
      (args) => {
        secrets.noteHeaders(args.request.headers);
        return next(args);
      };
    use(noteSecrets, { step: "deserialize" });
    try {
      return (await client.send(command as never, { abortSignal } as never)) as Output;
    } catch (error) {
      const unsigned = isObject(error) && /^(?:Credentials|Token)ProviderError$/.test(String(error.name));
      throw unsigned ? noCredentials(owner, error, secrets) : error;
    }
  }

  return {
    converse: (input, signal) => send(new sdk.ConverseCommand(input), signal),
    converseStream: (input, signal) => send(new sdk.ConverseStreamCommand(input), signal),
    invoke: (input, signal) => send(new sdk.InvokeModelCommand(input), signal),
  };
}

async function makeClient(sdk: typeof Sdk, owner: string, options: BedrockOptions, secrets: Secrets) {
  const endpoint = options.baseUrl?.replace(/\/+$/, "");
  const config = {
    ...authConfig(owner, options, secrets),
    region: findRegion(options),
    // The SDK refuses an address of one's own while the environment asks for either of these.
    ...(endpoint && { endpoint, useFipsEndpoint: false, useDualstackEndpoint: false }),
    // A connection to each request, as is the SDK's default: an abort closes it, and none is left open when idle.
    // With no sessionTimeout, the SDK would end it after five silent minutes.
    requestHandler: { disableConcurrentStreams: true, sessionTimeout: LONGEST_MS },
  };
  let client = new sdk.BedrockRuntimeClient(config);
  if (isForeign(endpoint ?? readEnv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME") ?? readEnv("AWS_ENDPOINT_URL"))) {
    const requestHandler = new GatewayHandler(client.config.requestHandler as Handler) as never;
    client = new sdk.BedrockRuntimeClient({ ...config, requestHandler });
  }
  await client.config.region().catch((cause: unknown) => {
    const message = `${owner} has no usable AWS region. Pass region, such as "us-east-1", or set AWS_REGION.`;
    throw new SpineError("invalid_config", message, { context: { provider: "bedrock" }, cause });
  });
  return client as BedrockClient;
}
