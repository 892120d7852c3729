import { answer, input, report } from "./harness.mjs";
import { pack } from "./pack.mjs";

const aspects = {};
for (const name of ["query", "config", "script"]) {
  const { budgets, states } = input(`${name}.json`);
  let length;
  for (const [tier, most] of Object.entries(budgets)) {
    aspects[`${name}-${tier}`] = () => {
      length ??= pack(states, answer(`offsets/${name}.json`)).cells.length;
      return length <= most || `${length} cells, over ${most}`;
    };
  }
}
await report(aspects);
