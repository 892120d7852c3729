import { input, load, reportEach } from "./harness.mjs";

const reversed = (value) =>
  JSON.parse(JSON.stringify(value), (_, it) =>
    it && typeof it === "object" && !Array.isArray(it) ? Object.fromEntries(Object.entries(it).reverse()) : it,
  );

let module;
await reportEach(input("cases.json"), async ([base, local, remote]) => {
  module ??= await load("src/merge.mjs");
  const documents = [base, reversed(local), remote];
  const before = JSON.stringify(documents);
  const result = module.merge(...documents);
  return JSON.stringify(documents) === before ? result : "an input was changed";
});
