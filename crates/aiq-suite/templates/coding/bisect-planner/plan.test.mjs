import assert from "node:assert/strict";
import test from "node:test";
import { plan } from "../src/plan.mjs";

const commit = (id, ...parents) => ({ id, parents, trailers: [] });
const builds = (node) => (node.culprits ? 0 : 1 + Math.max(builds(node.good), builds(node.bad)));

test("one suspect needs no build", () => {
  assert.deepEqual(plan({ commits: [commit("a"), commit("b", "a")], good: ["a"], bad: ["b"] }), { culprits: ["b"] });
});

test("four suspects in a line need two builds", () => {
  const commits = [commit("a"), commit("b", "a"), commit("c", "b"), commit("d", "c"), commit("e", "d")];
  assert.equal(builds(plan({ commits, good: ["a"], bad: ["e"] })), 2);
});

test("a merge of three commits needs three builds", () => {
  const commits = [commit("a"), commit("b", "a"), commit("c", "a"), commit("d", "a"), commit("e", "b", "c", "d")];
  assert.equal(builds(plan({ commits, good: ["a"], bad: ["e"] })), 3);
});
