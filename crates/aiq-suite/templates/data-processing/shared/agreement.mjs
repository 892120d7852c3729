import { answer, input, report } from "./harness.mjs";

const pairs = (name) =>
  Object.entries(answer(`out/${name}.json`))
    .filter(([, value]) => typeof value === "string")
    .map(([key, value]) => `${key}=${value}`);

await report(Object.fromEntries(input("names.json").map((name) => [name, () => pairs(name)])));
