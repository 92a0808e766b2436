// The client that the official suite runs, once for each scenario. It uses the public API only.
import { callTool } from "spineagent";
import { mcpClients, mcpTools } from "spineagent/mcp";

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const { client_id: clientId, client_secret: clientSecret } = context;

const anyFetch = fetch;
globalThis.fetch = (url, init) => {
  if (["localhost", "127.0.0.1"].includes(new URL(url).hostname)) return anyFetch(url, init);
  return Promise.reject(new Error(`${url} is not on this machine.`));
};

async function oauth() {
  if (scenario === "auth/client-credentials-basic") return { clientId, clientSecret };
  if (scenario === "auth/client-credentials-jwt") {
    return { clientId, privateKey: context.private_key_pem, algorithm: context.signing_algorithm };
  }
  if (scenario === "auth/enterprise-managed-authorization") {
    const { CrossAppAccessProvider, requestJwtAuthorizationGrant } = await import("@modelcontextprotocol/client");
    const assertion = async ({ authorizationServerUrl: audience, resourceUrl: resource }) => {
      const { idp_token_endpoint: tokenEndpoint, idp_id_token: idToken, idp_client_id: clientId } = context;
      return (await requestJwtAuthorizationGrant({ tokenEndpoint, audience, resource, idToken, clientId }))
        .jwtAuthGrant;
    };
    return { provider: new CrossAppAccessProvider({ assertion, clientId, clientSecret }) };
  }
  if (scenario === "auth/wif-jwt-bearer") {
    let tokens;
    const grant = { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion: context.valid_jwt };
    const provider = {
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => ({ client_id: clientId }),
      tokens: () => tokens,
      saveTokens(saved) {
        tokens = saved;
      },
      prepareTokenRequest: () => new URLSearchParams(grant),
    };
    return { provider };
  }
  return {
    clientId,
    clientSecret,
    dpop: scenario.startsWith("auth/dpop"),
    clientMetadataUrl: "https://conformance-test.local/client-metadata.json",
    redirectUrl: "http://localhost:3000/callback",
    authorize: async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location"),
  };
}

const SAMPLES = { number: 2, integer: 2, string: "text", boolean: true };

function fill({ properties = {}, required = [] }) {
  return Object.fromEntries(required.map((name) => [name, SAMPLES[properties[name]?.type] ?? {}]));
}

async function callToTheEnd(tool) {
  let call = await callTool(tool, fill(tool.parameters));
  while (call.pending) {
    const decide = ({ id, kind, input }) => [
      id,
      kind === "question" ? { answer: fill(input.requestedSchema) } : { approved: true },
    ];
    const decisions = Object.fromEntries(call.pending.map(decide));
    call = await callTool(tool, fill(tool.parameters), { resume: call.state, decisions });
  }
}

const client = mcpClients.make("http", {
  url: process.argv.at(-1),
  sdk: process.argv.at(-2),
  oauth: scenario.startsWith("auth/") ? await oauth() : undefined,
});
/** Loads a skill and then its other files. A tampered one must be refused, and as that. */
async function useSkills() {
  const [skill] = await client.listSkills();
  if (scenario.endsWith("no-prefetch")) return;
  try {
    await client.readSkill(skill);
    for (const { uri } of skill.resources) await client.readSkill(skill, uri);
  } catch (error) {
    if (!scenario.endsWith(error.context.reason)) throw error;
  }
}

try {
  const tools = await mcpTools(client);
  if (scenario.startsWith("sep-2640")) await useSkills();
  else if (context.toolCalls)
    for (const call of context.toolCalls) await client.callToolResult(call.name, call.arguments);
  else if (scenario === "json-schema-2020-12-preservation") {
    const { parameters: schema } = tools.find(({ name }) => name !== "json_schema_echo");
    await client.callToolResult("json_schema_echo", { schema });
  } else for (const tool of tools) await callToTheEnd(tool);
  if (scenario === "http-standard-headers") {
    for (const { uri } of await client.listResources()) await client.readResource(uri);
    for (const { name } of await client.listPrompts()) await client.getPrompt(name);
  }
} finally {
  await client.close();
}
