import { describe, expect, test, vi } from "vitest";
import { AgentTool, AskUserTool, CalcTool, FunctionAgent, toolResult } from "../../src/index.js";
import { caller, gate, never, tool } from "../../src/runs.fixture.js";
import { accept, connect, PAIRINGS, refunds, serve, textOf } from "./server-clients.fixture.js";

describe.each(PAIRINGS)("SDK $sdk, to the official client $client, over $over", (pairing) => {
  const { sdk } = pairing;
  const modern = sdk === "v2" && pairing.client === "v2";

  test("tools, agents and handlers are listed and called", async () => {
    const content = [{ type: "image_url", image_url: { url: "data:image/png;base64,AA==" } }];
    const tools = [new CalcTool(), tool("draw", () => toolResult({ output: "A dot.", content }))];
    const server = serve({ sdk, tools, agents: [new FunctionAgent("shout", (task) => task.toUpperCase())] });
    const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    server.registerTool({ name: "double", inputSchema: schema, outputSchema: schema }, ({ n }) => ({ n: n * 2 }));
    const { client, call } = await connect(server, pairing);

    if (pairing.client === "v2")
      expect(client.getNegotiatedProtocolVersion()).toBe(modern ? "2026-07-28" : "2025-11-25");
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["calc", "draw", "shout", "double"]);
    expect(textOf(await call("calc", { input: "6/2" }))).toBe("3");
    expect(textOf(await call("shout", { input: "hi" }))).toBe("HI");
    expect((await call("draw", { input: "" })).content[1]).toEqual({
      type: "image",
      data: "AA==",
      mimeType: "image/png",
    });
    expect((await call("double", { n: 2 })).structuredContent).toEqual({ n: 4 });
    expect(textOf(await call("double", { n: "2" }))).toContain("Invalid arguments");
    await expect(call("nope")).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("Choose one of calc"),
    });
  });

  test("an approval deep in an agent is an elicitation, and only approved: true runs the tool", async () => {
    const { refund, ran } = refunds();
    const inner = caller("inner", [refund], [["refund", { order: "A7" }]]);
    const server = serve({ sdk, agents: [caller("desk", [new AgentTool(inner)], [["inner", { input: "go" }]])] });
    const replies = [
      { action: "decline" },
      { action: "cancel" },
      accept({ approved: false }),
      accept({ approved: "true" }),
    ];
    const elicitation = vi.fn(() => replies.shift() ?? accept({ approved: true }));
    const { call } = await connect(server, pairing, { elicitation });

    for (const _ of [...replies]) expect(textOf(await call("desk", { input: "go" }))).toContain("denied");
    expect(textOf(await call("desk", { input: "go" }))).toBe("Refunded A7.");
    expect(ran).toEqual(["A7"]);
    expect(elicitation.mock.lastCall[0]).toMatchObject({
      requestedSchema: { type: "object", properties: { approved: { type: "boolean" } }, required: ["approved"] },
      _meta: { "spineagent/pending": { kind: "approval", tool: "refund", input: { order: "A7" } } },
    });
  });

  test("a client that cannot be asked is refused", async () => {
    const { refund, ran } = refunds();
    const server = serve({ sdk, tools: [refund] });
    server.registerTool({ name: "where" }, (_args, { roots }) => roots("roots"));
    const { call } = await connect(server, pairing);
    const result = await call("refund", { order: "A7" });
    expect([result.isError, textOf(result), ran]).toEqual([true, expect.stringContaining("cannot be asked"), []]);
    await expect(call("where")).rejects.toThrow('capability "roots"');
  });

  test("questions, elicitation, sampling and roots reach the client, and effects run once", async () => {
    const server = serve({ sdk, tools: [new AskUserTool()] });
    const once = vi.fn();
    server.registerTool({ name: "all" }, async (_args, { run, elicit, sample, roots }) => {
      await run.effect("once", () => void once());
      const requestedSchema = { type: "object", properties: { answer: { type: "string" } } };
      const { content } = await elicit("who", { message: "Who?", requestedSchema });
      const [reply, [root]] = await Promise.all([sample("reply", { messages: [], maxTokens: 5 }), roots("roots")]);
      return [content.answer, reply.content.text, root.uri].join();
    });
    const { call } = await connect(server, pairing, {
      elicitation: ({ message }) => accept({ answer: `${message} Ann` }),
      sampling: () => ({ role: "assistant", model: "m", content: { type: "text", text: "Hi" } }),
      roots: () => ({ roots: [{ uri: "file:///a" }] }),
    });
    expect(textOf(await call("ask_user", { question: "Name?" }))).toBe("Name? Ann");
    expect([textOf(await call("all")), once.mock.calls.length]).toEqual(["Who? Ann,Hi,file:///a", 1]);
  });

  test("progress and logs arrive, and cancellation reaches the handler", async () => {
    const server = serve({ sdk });
    const started = gate();
    server.registerTool({ name: "slow" }, (_args, { progress, log, signal }) => {
      log("debug", "quiet");
      log("error", "loud");
      for (const done of [1, 1, 2]) progress({ progress: done, total: 2 });
      return started.open(signal) ?? never();
    });
    const { client, call, heard } = await connect(server, pairing);
    if (!modern) await client.setLoggingLevel("warning");
    const more = modern ? { _meta: { "io.modelcontextprotocol/logLevel": "warning" } } : {};
    const [stop, seen] = [new AbortController(), []];
    const calling = call("slow", {}, { signal: stop.signal, onprogress: ({ progress }) => seen.push(progress) }, more);
    await expect.poll(() => seen).toEqual([1, 2]);
    expect(heard.map(({ params }) => params.data)).toEqual(["loud"]);
    stop.abort();
    await expect(calling).rejects.toThrow();
    const signal = await started;
    await expect.poll(() => signal.aborted).toBe(true);
  });

  test("resources, prompts and completions are served, and changes are announced", async () => {
    const server = serve({ sdk });
    const complete = { id: ["a b", "ab", "c"] };
    server.registerResource({ uri: "notes://{id}", name: "note", complete }, ({ id }) =>
      id === "gone" ? undefined : id,
    );
    server.registerResource({ uri: "notes://logo", name: "logo" }, () => new Uint8Array([255]));
    server.registerPrompt(
      { name: "greet", arguments: [{ name: "who", required: true }] },
      ({ who }) => `Greet ${who}.`,
    );
    const { client, heard } = await connect(server, pairing);

    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([
      { uriTemplate: "notes://{id}", name: "note" },
    ]);
    expect((await client.readResource({ uri: "notes://a%20b" })).contents[0].text).toBe("a b");
    expect((await client.readResource({ uri: "notes://logo" })).contents[0].blob).toBe("/w==");
    for (const uri of ["notes://gone", "notes://a/b", "notes://%"])
      await expect(client.readResource({ uri })).rejects.toThrow("no resource");
    expect((await client.getPrompt({ name: "greet", arguments: { who: "Ann" } })).messages[0].content.text).toBe(
      "Greet Ann.",
    );
    await expect(client.getPrompt({ name: "greet" })).rejects.toThrow('needs the argument "who"');
    const ref = { type: "ref/resource", uri: "notes://{id}" };
    expect((await client.complete({ ref, argument: { name: "id", value: "a" } })).completion.values).toEqual([
      "a b",
      "ab",
    ]);

    if (modern) await client.listen({ toolsListChanged: true, resourceSubscriptions: ["notes://c"] });
    else await client.subscribeResource({ uri: "notes://c" });
    for (const uri of ["notes://ab", "notes://c"]) server.resourceUpdated(uri);
    server.add(tool("a"), tool("b"));
    await expect
      .poll(() => heard.map(({ method, params }) => params?.uri ?? method))
      .toEqual(["notes://c", "notifications/tools/list_changed"]);
  });

  test("no exception's text reaches the caller", async () => {
    const secret = () => Promise.reject(Object.assign(new Error("SECRET"), { code: -32602, data: "SECRET" }));
    const onError = vi.fn();
    const server = serve({ sdk, onError, tools: [tool("tool", secret)], agents: [new FunctionAgent("agent", secret)] });
    server.registerTool({ name: "handler" }, secret);
    server.registerResource({ uri: "a://b", name: "b" }, secret);
    server.registerPrompt({ name: "p", complete: { x: secret } }, secret);
    const { client, call } = await connect(server, pairing);
    const endings = await Promise.all(
      [
        ...["tool", "agent", "handler"].map((name) => call(name, { input: "" })),
        client.readResource({ uri: "a://b" }),
        client.getPrompt({ name: "p" }),
        client.complete({ ref: { type: "ref/prompt", name: "p" }, argument: { name: "x", value: "" } }),
      ].map((ending) => ending.then(JSON.stringify, ({ message, data }) => JSON.stringify([message, data]))),
    );
    expect(endings.filter((ending) => ending.includes("SECRET") || !ending.includes("details stay"))).toEqual([]);
    expect(onError).toHaveBeenCalledTimes(6);
  });
});
