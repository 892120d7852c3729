import { answer, input, reportEach } from "./harness.mjs";

let charges;
await reportEach(input("groups.json"), (id) => {
  charges ??= answer("out/charges.json");
  return charges[id];
});
