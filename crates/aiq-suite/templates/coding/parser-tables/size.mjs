import { readFileSync } from "node:fs";
import { pack } from "../src/pack.mjs";

const read = (path) => JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), "utf8"));

for (const name of ["query", "config", "script"]) {
  const { budgets, states } = read(`tables/${name}.json`);
  try {
    const { length } = pack(states, read(`offsets/${name}.json`)).cells;
    const met = Object.keys(budgets).filter((tier) => length <= budgets[tier]);
    console.log(`${name}: ${length} cells, which meets ${met.join(", ") || "none"} of ${JSON.stringify(budgets)}`);
  } catch (error) {
    console.log(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
