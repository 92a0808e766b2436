import { getEventListeners } from "node:events";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { conformanceCases, PROVIDER_INVARIANTS } from "../../src/conformance/index.js";
import { FunctionCallingAgent, functionTool, type RunEvent, toolResult } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback, type Served } from "../support/loopback.js";
import type { ModelTurn, VendorSubject } from "../support/vendor-subject.js";
import { VENDORS } from "../support/vendors.js";

const TEXT = "One two three four five six seven eight nine ten eleven twelve. ".repeat(6);
const DEFINITION = {
  type: "function",
  function: {
    name: "save",
    description: "Saves.",
    parameters: { type: "object", properties: { input: { type: "string" } } },
  },
} as const;

/** The bytes of the vendor's own stream for one turn, taken from its strict server. */
async function streamOf(vendor: VendorSubject, turn: ModelTurn) {
  const server = await vendor.serve([turn, turn]);
  await complete(vendor.at(server.url), "stream", HELLO, { tools: [DEFINITION] });
  const { path, headers, body } = await server.request(0);
  const kept = Object.entries(headers).filter(
    ([name]) => !/^(?:content-length|host|connection|transfer-encoding)$/.test(name),
  );
  const response = await fetch(server.url + path, {
    method: "POST",
    headers: kept as [string, string][],
    body: JSON.stringify(body),
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  const part = (end: number, ending?: Served["ending"]): Served => ({
    headers: { "content-type": response.headers.get("content-type") ?? "" },
    bodyBase64: bytes.subarray(0, end).toString("base64"),
    ending,
  });
  return {
    whole: part(bytes.length),
    half: (ending?: Served["ending"]) => part(Math.floor(bytes.length / 2), ending),
    part,
    bytes,
  };
}

const refusing = (status: number, message: string, headers = {}): Served => ({
  status,
  headers: { "retry-after": "0", ...headers },
  body: { message, error: { code: status, message } },
});

describe.each(VENDORS)("$name", (vendor) => {
  const subject = async () => vendor.at((await vendor.serve()).url);
  for (const { name, run } of conformanceCases(PROVIDER_INVARIANTS, { invariant: subject }, { timeoutMs: 25_000 })) {
    // With no test context a skip would count as a pass, so it is passed on.
    test(name, (context) => expect(run(context)).resolves.toBeUndefined());
  }

  describe.each(MODES)("%s", (mode) => {
    test.each([
      [401, "auth", false],
      [404, "not_found", false],
      [400, "invalid_request", false],
      [429, "rate_limited", true],
      [500, "unavailable", true],
      [503, "unavailable", true],
    ])(
      "status %d is %s, tried as often as maxRetries says and no more, with no key in sight",
      async (status, code, retryable) => {
        const server = await loopback(() => refusing(status, `No, ${vendor.secret}.`));
        const provider = vendor.at(server.url, { maxRetries: 1 });
        const error = await failureOf(complete(provider, mode));
        expect([error.code, error.retryable, server.requests.length]).toEqual([code, retryable, retryable ? 2 : 1]);
        expect(inspect([error, provider], { depth: 20 }) + JSON.stringify([error, provider])).not.toContain(
          vendor.secret,
        );
      },
    );

    test.each([
      [200, "bad_response"],
      [502, "unavailable"],
    ])("an HTML page with status %d is %s", async (status, code) => {
      const server = await loopback([
        { status, headers: { "content-type": "text/html" }, bodyText: "<!doctype html><p>Sign in</p>\n\n" },
      ]);
      expect((await failureOf(complete(vendor.at(server.url, { maxRetries: 0 }), mode))).code).toBe(code);
    });

    test("JSON that is no reply is not an empty answer", async () => {
      const server = await loopback([{ body: {} }]);
      expect((await failureOf(complete(vendor.at(server.url, { maxRetries: 0 }), mode))).code).toMatch(
        /^(?:bad_response|stream_interrupted)$/,
      );
    });

    test("a dropped connection and a silent server are unavailable", async () => {
      const server = await loopback([{ ending: "reset" }, { ending: "hang" }]);
      for (const timeoutMs of [20_000, 300]) {
        const error = await failureOf(complete(vendor.at(server.url, { maxRetries: 0, timeoutMs }), mode));
        expect([error.code, error.retryable]).toEqual(["unavailable", true]);
      }
    });

    test("an abort before the reply closes the socket, and leaves no listener", async () => {
      const server = await loopback([{ ending: "hang" }]);
      const controller = new AbortController();
      const call = failureOf(complete(vendor.at(server.url), mode, HELLO, { signal: controller.signal }));
      const { closedEarly } = await server.request(0);
      controller.abort();
      expect([(await call).code, await closedEarly]).toEqual(["cancelled", true]);
      expect(getEventListeners(controller.signal, "abort")).toEqual([]);
    });
  });

  test("the server's stated delay is obeyed, and an abort ends the wait", async () => {
    const server = await loopback(() => refusing(429, "Slow down.", { "retry-after": "50" }));
    const controller = new AbortController();
    let delayMs = 0;
    const onEvent = (event: RunEvent) => {
      if (event.type !== "model.retry") return;
      delayMs = event.delayMs;
      controller.abort();
    };
    const error = await failureOf(
      new FunctionCallingAgent("a", vendor.at(server.url), []).step("Hi", { signal: controller.signal, onEvent }),
    );
    expect([error.code, server.requests.length, delayMs >= 50_000]).toEqual(["cancelled", 1, true]);
  });

  test.each(["abort", "leave"])("to %s a stream midway closes the socket", async (how) => {
    const server = await loopback([(await streamOf(vendor, { content: TEXT })).half("hang")]);
    const controller = new AbortController();
    const read = async () => {
      for await (const _chunk of vendor.at(server.url).stream?.(HELLO, { signal: controller.signal }) ?? []) {
        if (how === "leave") return "left";
        controller.abort();
      }
    };
    expect(await read().catch(({ code }) => code)).toBe(how === "leave" ? "left" : "cancelled");
    expect(await (await server.request(0)).closedEarly).toBe(true);
  });

  test("a stream cut at any byte is whole or stream_interrupted, never a short answer", async () => {
    const { part, bytes } = await streamOf(vendor, { content: "One two three." });
    const ends = Array.from({ length: 24 }, (_item, index) => Math.floor((bytes.length * index) / 24));
    const server = await loopback(ends.map((end) => part(end)));
    const provider = vendor.at(server.url, { maxRetries: 0 });
    const outcomes = new Set<unknown>();
    for (const _end of ends) {
      outcomes.add(
        await complete(provider, "stream").then(
          ({ choices }) => choices[0]?.message.content,
          ({ code }) => code,
        ),
      );
    }
    outcomes.delete("One two three.");
    expect([...outcomes]).toEqual(["stream_interrupted"]);
  });

  test.each(["reset", "hang"] as const)(
    "a stream that has finished stands, though its socket goes on to %s",
    async (ending) => {
      const { part, bytes } = await streamOf(vendor, { content: "Done." });
      const server = await loopback([part(bytes.length, ending)]);
      const { choices, usage } = await complete(vendor.at(server.url), "stream");
      expect([choices[0]?.message.content, Boolean(usage), server.requests.length]).toEqual(["Done.", true, 1]);
    },
  );

  test("the adapter does not retry after its first chunk", async () => {
    const server = await loopback([(await streamOf(vendor, { content: TEXT })).half("reset")]);
    const error = await failureOf(complete(vendor.at(server.url), "stream"));
    expect([error.code, error.retryable, server.requests.length]).toEqual(["stream_interrupted", true, 1]);
  });

  test("an agent retries a broken stream within the same maxRetries, and half a call never runs", async () => {
    const saved: string[] = [];
    const save = functionTool({
      name: "save",
      description: "Saves.",
      endsRun: true,
      run: (text) => toolResult({ value: saved.push(text) }),
    });
    const { half, whole } = await streamOf(vendor, {
      content: "Saving.",
      calls: [{ tool: 0, arguments: { input: TEXT } }],
    });
    const run = async (maxRetries: number) => {
      const server = await loopback([refusing(503, "Busy."), half(), whole]);
      const events: RunEvent[] = [];
      const agent = new FunctionCallingAgent("a", vendor.at(server.url, { maxRetries }), [save]);
      const ending = await agent.step("Save", { onEvent: (event) => events.push(event) }).then(
        ({ status }) => status,
        ({ code }) => code,
      );
      return [ending, server.requests.length, events.filter(({ type }) => type === "model.retry").length, [...saved]];
    };
    expect(await run(1)).toEqual(["stream_interrupted", 2, 1, []]);
    expect(await run(2)).toEqual(["completed", 3, 2, [TEXT]]);
  });
});
