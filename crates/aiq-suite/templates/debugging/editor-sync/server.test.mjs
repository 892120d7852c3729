import assert from "node:assert/strict";
import test from "node:test";
import { Server } from "../src/server.mjs";

function ask(text, ...messages) {
  const bodies = [{ method: "open", text }, ...messages].map((message) => JSON.stringify(message));
  const frames = bodies.map((body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  const replies = new Server("utf-16").receive(Buffer.from(frames.join("")));
  return JSON.parse(replies.at(-1).toString().split("\r\n\r\n")[1]);
}

test("a change replaces its range", () => {
  const change = { method: "change", changes: [{ start: [1, 0], end: [1, 3], text: "2" }] };
  assert.equal(ask("one\ntwo\n", change, { method: "text" }), "one\n2\n");
});

test("find ignores letter case", () => {
  assert.deepEqual(ask("one\ntWo", { method: "find", needle: "w" }), [{ start: [1, 1], end: [1, 2] }]);
});

test("a short line is its own preview", () => {
  assert.equal(ask("one\ntwo", { method: "preview", line: 1, bytes: 3 }), "two");
});
