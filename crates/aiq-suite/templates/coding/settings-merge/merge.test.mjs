import assert from "node:assert/strict";
import test from "node:test";
import { merge } from "../src/merge.mjs";

test("edits to different fields of one object are both kept", () => {
  const result = merge({ editor: { font: 1 } }, { editor: { font: 2 } }, { editor: { font: 1, theme: "dark" } });
  assert.deepEqual({ ...result.merged.editor }, { font: 2, theme: "dark" });
  assert.deepEqual(result.__LIST__, []);
});

test("an edit wins over a deletion, as a conflict", () => {
  const result = merge({ font: 1 }, {}, { font: 2 });
  assert.equal(result.merged.font, 2);
  assert.deepEqual(result.__LIST__, ["/font"]);
});
