import { input, load, reportEach } from "./harness.mjs";

let module;
await reportEach(input("cases.json"), async ([formula, home, edit]) => {
  module ??= await load("src/adjust.mjs");
  return module.adjust(formula, home, edit);
});
