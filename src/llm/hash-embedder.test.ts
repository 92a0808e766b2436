import { expect, test } from "vitest";
import { HashEmbedder } from "../index.js";

async function likeness(a, b) {
  const [left, right] = await new HashEmbedder().embed([a, b]);
  return left.reduce((sum, part, index) => sum + part * right[index], 0);
}

test("case, width, punctuation and word order make no difference", async () => {
  expect(await likeness("Hello, ｗｏｒｌｄ!", "world hello")).toBeCloseTo(1);
});

test.each([
  ["refund policy", "Our refund policy is generous", "Our office opens at nine"],
  ["退款政策", "我们的退款政策很宽松", "我们的办公室九点开门"],
  ["iPhone价格", "the iPhone costs more", "the Pixel costs more"],
  ["東京の天気", "明日の東京は天気がいい", "返品をお願いします"],
  ["order 41", "order 41 shipped", "order 42 shipped"],
])("%s is nearer to the text that shares its words", async (asked, near, far) => {
  expect(await likeness(asked, near)).toBeGreaterThan((await likeness(asked, far)) + 0.15);
});

test.each([1, 2, 512])("a text with no word still has a unit vector of %d dimensions", async (dimensions) => {
  for (const vector of await new HashEmbedder({ dimensions }).embed(["?!", "...", "a"])) {
    expect([vector.length, Math.hypot(...vector).toFixed(6)]).toEqual([dimensions, "1.000000"]);
  }
});

test("stored vectors stay comparable: this method's numbers never change", async () => {
  const [vector] = await new HashEmbedder({ dimensions: 8 }).embed(["Hello 世界 42"]);
  expect(vector.map((part) => part.toFixed(3)).join(" ")).toMatchInlineSnapshot(
    `"-0.274 -0.456 -0.091 -0.456 -0.274 -0.456 -0.456 -0.091"`,
  );
});

test("a lone string and a wrong size are refused", async () => {
  await expect(new HashEmbedder().embed("text")).rejects.toThrow("array of texts");
  expect(() => new HashEmbedder({ dimensions: 0 })).toThrow("dimensions must be");
});
