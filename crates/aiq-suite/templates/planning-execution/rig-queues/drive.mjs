import { answer, input, report } from "./harness.mjs";
import { simulate } from "./simulate.mjs";

const aspects = {};
for (const name of ["patch", "minor", "major"]) {
  const campaign = input(`${name}.json`);
  let finish;
  for (const [tier, minute] of Object.entries(campaign.deadlines)) {
    aspects[`${name}-${tier}`] = () => {
      finish ??= simulate(campaign, answer(`plans/${name}.json`));
      return finish <= minute || `finishes at ${finish}, after ${minute}`;
    };
  }
}
await report(aspects);
