import assert from "node:assert/strict";
import { createPrices } from "./src/prices.mjs";

let fetches = 0;
const price = createPrices({ fetchPrice: () => 100 + fetches++, now: () => 0, capacity: 2, ttl: 10 });
assert.deepEqual([price("tea", "S"), price("tea", "S"), price("tea", "L")], [100, 100, 101]);
