import { input, report, text } from "./harness.mjs";
import { countXors } from "./kernel.mjs";

const aspects = {};
for (const name of ["header", "block", "stripe"]) {
  const { budgets, rows } = input(`${name}.json`);
  let xors;
  for (const [tier, most] of Object.entries(budgets)) {
    aspects[`${name}-${tier}`] = () => {
      xors ??= countXors(text(`src/kernels/${name}.mjs`), rows);
      return xors <= most || `${xors} XORs, over ${most}`;
    };
  }
}
await report(aspects);
