import { readFileSync } from "node:fs";
import { countXors } from "./kernel.mjs";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

for (const name of ["header", "block", "stripe"]) {
  const { budgets, rows } = JSON.parse(read(`spec/${name}.json`));
  try {
    const xors = countXors(read(`src/kernels/${name}.mjs`), rows);
    const grades = Object.entries(budgets).map(([tier, most]) => `${tier} (${most}) ${xors <= most ? "met" : "missed"}`);
    console.log(`${name}: ${xors} XORs; ${grades.join(", ")}`);
  } catch (error) {
    console.log(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
}
