import fc from "fast-check";
import { expect, test } from "vitest";
import { callIdRule, NameMap, toolNameRule } from "./name-map.js";

const names = fc.uniqueArray(fc.string({ unit: fc.constantFrom("a", "1", "_", ".", "-", "天", "😀", "x".repeat(30)) }));

test.each([
  ["tool names", toolNameRule(/^[\w-]+$/, 64)],
  ["tool names with no leading digit", toolNameRule(/^[a-z_]\w*$/i, 64)],
  ["call ids", callIdRule((id) => /^[a-z\d]{9}$/.test(id))],
])("any %s fit, come back, and do not depend on order", (_label, rule) => {
  fc.assert(
    fc.property(names, (given) => {
      const map = new NameMap(rule, given);
      const reversed = new NameMap(rule, given.toReversed());
      for (const name of given) {
        const fitted = map.toWire(name);
        expect(rule.accepts(fitted)).toBe(true);
        expect(fitted === name).toBe(rule.accepts(name));
        expect([map.fromWire(fitted), reversed.toWire(name)]).toEqual([name, fitted]);
      }
    }),
  );
});
