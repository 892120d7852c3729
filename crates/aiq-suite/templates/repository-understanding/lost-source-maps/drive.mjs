import { answer, input, report } from "./harness.mjs";

const pairsOf = (worker) => () =>
  Object.entries(answer(`maps/${worker}.json`))
    .filter(([, name]) => typeof name === "string")
    .map((pair) => pair.join("="));

await report(Object.fromEntries(input("workers.json").map((worker, at) => [`worker${at + 1}`, pairsOf(worker)])));
