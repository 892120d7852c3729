// Usage: node lab/run.mjs [NAME...]
import { readFileSync } from "node:fs";
import { simulate } from "./simulate.mjs";

const read = (path) => JSON.parse(new TextDecoder().decode(readFileSync(new URL(`../${path}`, import.meta.url))));
const names = process.argv.length > 2 ? process.argv.slice(2) : ["patch", "minor", "major"];

for (const name of names) {
  try {
    const campaign = read(`campaigns/${name}.json`);
    const finish = simulate(campaign, read(`plans/${name}.json`));
    const verdicts = Object.entries(campaign.deadlines).map(
      ([tier, minute]) => `${tier} (${minute}) ${finish <= minute ? "met" : "missed"}`,
    );
    console.log(`${name}: finishes at ${finish}; ${verdicts.join(", ")}`);
  } catch (error) {
    console.log(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
