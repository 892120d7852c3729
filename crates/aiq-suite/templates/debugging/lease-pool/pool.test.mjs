import assert from "node:assert/strict";
import test from "node:test";
import { Pool } from "../src/pool.mjs";

test("one connection serves two requests in turn", () => {
  const [dials, leases] = [[], []];
  const host = { connect: (done) => dials.push(done), close() {}, now: () => 0, setTimer: () => ({}), clearTimer() {} };
  const pool = new Pool(host, 1);
  const acquire = () => pool.acquire(new AbortController().signal, (error, lease) => leases.push(error ?? lease));
  acquire();
  acquire();
  dials[0](null, {});
  assert.equal(leases.length, 1);
  leases[0].release();
  assert.equal(leases[1].connection, leases[0].connection);
  assert.equal(dials.length, 1);
});
