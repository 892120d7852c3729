import assert from "node:assert/strict";
import test from "node:test";
import { Engine } from "../src/engine.mjs";

function project(files) {
  const ran = [];
  const host = { read: (path) => files[path] ?? null, list: () => Object.keys(files) };
  const engine = new Engine(host, (target, { read, list, need }) => {
    ran.push(target);
    return target === "all" ? list(".").map(need) : read(target).toUpperCase();
  });
  return { engine, ran };
}

test("a second build runs nothing", () => {
  const { engine, ran } = project({ b: "two", a: "one" });
  engine.build("all");
  assert.deepEqual(engine.build("all"), ["ONE", "TWO"]);
  assert.deepEqual(ran, ["all", "a", "b"]);
});

test("an edit reaches the result", () => {
  const files = { a: "one" };
  const { engine } = project(files);
  engine.build("all");
  files.a = "uno";
  engine.notify("a");
  assert.deepEqual(engine.build("all"), ["UNO"]);
});
