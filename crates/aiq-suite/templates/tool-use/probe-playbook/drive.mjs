import { answer, input, report } from "./harness.mjs";
import { checkReceipt } from "./receipt.mjs";
import { replay } from "./replay.mjs";

const aspects = { receipt: checkReceipt };
for (const name of ["edge", "metro", "core"]) {
  const site = input(`${name}.json`);
  let worst;
  for (const [tier, probes] of Object.entries(site.budgets)) {
    aspects[`${name}-${tier}`] = () => {
      worst ??= replay(site, answer(`playbooks/${name}.json`));
      return worst <= probes || `${worst} probes at worst, over ${probes}`;
    };
  }
}
await report(aspects);
