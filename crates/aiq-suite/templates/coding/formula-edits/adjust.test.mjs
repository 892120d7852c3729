import assert from "node:assert/strict";
import test from "node:test";
import { adjust } from "../src/adjust.mjs";

test("inserted rows stretch a range", () => {
  const edit = { kind: "insert", sheet: "Costs", axis: "rows", at: 3, count: 2 };
  assert.equal(adjust("=SUM(A1:B$4)+C3", "Costs", edit), "=SUM(A1:B$6)+C5");
});

test("deleted columns shrink a range and break a cell", () => {
  const edit = { kind: "delete", sheet: "Costs", axis: "columns", at: 2, count: 1 };
  assert.equal(adjust("=SUM(A1:B4)+Costs!B3", "Costs", edit), "=SUM(A1:A4)+#REF!");
});
