import { sift } from "./engine.mjs";
import { input, report, text } from "./harness.mjs";
import { checkReceipt } from "./receipt.mjs";

const tables = input("tables.json");
const aspects = { receipt: checkReceipt };
for (const name of "__PARTS__".split(",")) {
  aspects[name] = () => tables.map((table) => sift(text(`queries/${name}.sift`), table));
}
await report(aspects);
