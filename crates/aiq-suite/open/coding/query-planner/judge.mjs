// Compares the true cost of each chosen order with that of the best one.
export const entry = "src/plan.mjs";
export const better = "lower";

const WORST = 10;

/**
 * The size of each set of tables, and the least cost of reaching it. Sets are bit masks.
 * @param {number[]} scanned
 * @param {number[][]} joins
 * @param {number[]} joined
 */
function survey(scanned, joins, joined) {
  const all = (1 << scanned.length) - 1;
  const masks = joins.map(([child, parent]) => (1 << child) | (1 << parent));
  const shares = joins.map(([child, parent], at) => joined[at] / (scanned[child] * scanned[parent]));
  const sizes = [0];
  const least = [0];
  for (let set = 1; set <= all; set++) {
    let size = 1;
    let before = Infinity;
    for (let table = 0; table < scanned.length; table++) {
      if (!(set & (1 << table))) continue;
      size *= scanned[table];
      before = Math.min(before, least[set ^ (1 << table)]);
    }
    for (let at = 0; at < masks.length; at++) if ((set & masks[at]) === masks[at]) size *= shares[at];
    // Every order scans each table and ends in the same result, so these are not counted.
    const isSingle = !(set & (set - 1));
    sizes.push(isSingle || set === all ? 0 : Math.max(1, size));
    least.push(before + sizes[set]);
  }
  return { sizes, leastCost: least[all] };
}

/** @type {Judge["judge"]} */
export function judge(submission, { tables, keys, queries }) {
  submission.call("prepare", tables, keys);
  let total = 0;
  for (const { scanned, joined, ...query } of queries) {
    const order = submission.call("plan", query);
    const positions = [...scanned.keys()];
    if (!Array.isArray(order) || order.length !== positions.length || !positions.every((at) => order.includes(at))) {
      total += WORST;
      continue;
    }
    const { sizes, leastCost } = survey(scanned, query.joins, joined);
    let set = 0;
    let cost = 0;
    for (const table of order) cost += sizes[(set |= 1 << table)];
    total += Math.min(WORST, Math.log2(cost / leastCost));
  }
  return { figure: total / queries.length };
}
