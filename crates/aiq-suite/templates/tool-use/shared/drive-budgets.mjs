import { cost } from "./engine.mjs";
import { input, report, text } from "./harness.mjs";
import { checkReceipt } from "./receipt.mjs";

const aspects = { receipt: checkReceipt };
for (const name of "__PARTS__".split(",")) {
  const part = input(`${name}.json`);
  let spent;
  for (const [tier, limit] of Object.entries(part.budgets)) {
    aspects[`${name}-${tier}`] = () => {
      spent ??= cost(part, text("__ANSWERS__".replace("*", name)));
      return spent <= limit || `${spent}, over the budget of ${limit}`;
    };
  }
}
await report(aspects);
