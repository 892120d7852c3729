import { input, load, reportEach } from "./harness.mjs";

const spell = (rows) => rows.map((row) => row.join(" ")).join(", ");

await reportEach(input("sessions.json"), async (calls) => {
  const { Book } = await load("src/book.mjs");
  const book = new Book();
  const state = ([method, ...rest]) => `${spell(book[method](...rest))} | ${spell(book.depth("buy"))} | ${spell(book.depth("sell"))}`;
  return calls.map(state);
});
