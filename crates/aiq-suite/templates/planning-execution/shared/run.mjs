// Usage: node tools/run.mjs [NAME...]
import { readFileSync } from "node:fs";
import { simulate } from "./simulate.mjs";

const read = (path) => JSON.parse(new TextDecoder().decode(readFileSync(new URL(`../${path}`, import.meta.url))));
const names = process.argv.length > 2 ? process.argv.slice(2) : "__NAMES__".split(" ");

for (const name of names) {
  try {
    const problem = read(`__FOLDER__/${name}.json`);
    const cost = simulate(problem, read(`plans/${name}.json`));
    const verdicts = Object.entries(problem.targets).map(
      ([tier, limit]) => `${tier} (${limit}) ${cost <= limit ? "met" : "missed"}`,
    );
    console.log(`${name}: ${cost} __UNIT__; ${verdicts.join(", ")}`);
  } catch (error) {
    console.log(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
