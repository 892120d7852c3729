import assert from "node:assert/strict";
import test from "node:test";
import { runsBetween } from "../src/schedule.mjs";

const instant = (text) => Date.parse(`${text}Z`) / 1000;
const job = { times: ["09:00"], days: { weekdays: ["Monday"] }, holidays: [], gap: "skip", overlap: "first" };
const march = (zone) => runsBetween(job, zone, instant("2024-03-20T00:00"), instant("2024-04-05T00:00"));

test("a job keeps its local time across a change", () => {
  const runs = march({ offset: 0, changes: [[instant("2024-03-31T01:00"), 60]] });
  assert.deepEqual(runs.map(({ at }) => at), [instant("2024-03-25T09:00"), instant("2024-04-01T08:00")]);
});

test("a worker wakes before its run", () => {
  const [{ at, wake }] = march({ offset: 120, changes: [] });
  assert.equal(at - wake, __LEAD__);
});
