import { input, load, reportEach } from "./harness.mjs";

let schedule;
await reportEach(input("queries.json"), async ({ job, zone, from, to }) => {
  schedule ??= await load("src/schedule.mjs");
  return schedule.runsBetween(job, zone, from, to);
});
