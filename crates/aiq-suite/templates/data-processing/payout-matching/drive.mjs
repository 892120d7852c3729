import { answer, input, report, text } from "./harness.mjs";

// The scope gate keeps the stores' files as they were minted.
const rows = (path) => text(path).trim().split("\n").slice(1).map((line) => line.split(","));

function judge(store) {
  const held = answer(`out/${store}.json`);
  const open = new Map(rows(`stores/${store}/charges.csv`).map(([id, ...rest]) => [id, rest]));
  for (const [payout, total] of rows(`stores/${store}/payouts.csv`)) {
    let sum = 0;
    for (const charge of held[payout] ?? []) {
      if (!open.has(charge)) return `${charge} is unknown or listed twice`;
      const [cents, candidates] = open.get(charge);
      if (!candidates.split(" ").includes(payout)) return `${charge} cannot be in ${payout}`;
      open.delete(charge);
      sum += Number(cents);
    }
    if (sum !== Number(total)) return `${payout} comes to ${sum}, not ${total}`;
  }
  return open.size === 0 || `${open.size} charges are in no payout`;
}

await report(Object.fromEntries(input("stores.json").map((store) => [store, () => judge(store)])));
