import { answer, input, report } from "./harness.mjs";

const weightsOf = (catalogue) => () =>
  Object.entries(answer(`out/${catalogue}.json`))
    .filter(([, grams]) => typeof grams === "number")
    .map((pair) => pair.join("="));

await report(Object.fromEntries(input("catalogues.json").map((catalogue) => [catalogue, weightsOf(catalogue)])));
