import { report, text } from "./harness.mjs";

// The scope gate keeps the catalogues and limits as they were minted.
const rows = (path) => text(path).trim().split("\n").slice(1).map((line) => line.split(","));

function judge(vault, limit) {
  const recalled = new Set(text(`out/${vault}.txt`).trim().split(/\s+/));
  const lost = rows(`vaults/${vault}.csv`).find(([, tapes]) => !tapes.split(" ").some((tape) => recalled.has(tape)));
  if (lost) return `${lost[0]} is on no recalled tape`;
  return recalled.size <= Number(limit) || `${recalled.size} tapes`;
}

const aspects = {};
for (const [vault, van, courier] of rows("limits.csv")) {
  aspects[`${vault}-van`] = () => judge(vault, van);
  aspects[`${vault}-courier`] = () => judge(vault, courier);
}
await report(aspects);
