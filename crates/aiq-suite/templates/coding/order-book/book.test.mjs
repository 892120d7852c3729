import assert from "node:assert/strict";
import test from "node:test";
import { Book } from "../src/book.mjs";

const sell = { id: 1, owner: "rates", side: "sell", price: 1000, qty: 30 };
const buy = { id: 2, owner: "credit", side: "buy", price: 1001, qty: 10 };

test("a trade is at the resting price, and has a fee", () => {
  const book = new Book();
  book.submit(sell);
  assert.deepEqual(book.submit(buy), [["trade", 2, 1, 1000, 10, __FEE__]]);
  assert.deepEqual(book.cancel(1), [["cancel", 1, 20]]);
});

test("an iceberg shows one slice", () => {
  const book = new Book();
  book.submit({ ...sell, peak: 4 });
  assert.equal(book.submit(buy).length, 3);
  assert.deepEqual(book.depth("sell"), [[1000, 2]]);
});
