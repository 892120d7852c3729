import { answer, input, report } from "./harness.mjs";
import { simulate } from "./simulate.mjs";

const aspects = {};
for (const name of "__NAMES__".split(" ")) {
  const problem = input(`${name}.json`);
  let cost;
  for (const [tier, limit] of Object.entries(problem.targets)) {
    aspects[`${name}-${tier}`] = () => {
      cost ??= simulate(problem, answer(`plans/${name}.json`));
      return cost <= limit || `${cost} __UNIT__, over ${limit}`;
    };
  }
}
await report(aspects);
