// Finds the best order for the catalogue's estimates, taking values to be equally common and independent.
const byName = new Map();

export function prepare(tables) {
  for (const table of tables) byName.set(table.name, table);
}

export function plan({ tables, joins, filters }) {
  const entries = tables.map((name) => byName.get(name));
  const scanned = entries.map(({ rows }) => rows);
  for (const [at, column] of filters) scanned[at] /= entries[at].columns[column];
  const shares = joins.map(([, parent]) => 1 / entries[parent].rows);
  return cheapest(scanned, joins, shares);
}

/** The cheapest order, by dynamic programming over sets of tables. `shares` has the selectivity of each join. */
function cheapest(scanned, joins, shares) {
  const all = (1 << scanned.length) - 1;
  const masks = joins.map(([child, parent]) => (1 << child) | (1 << parent));
  const costs = [0];
  const lasts = [0];
  for (let set = 1; set <= all; set++) {
    let size = 1;
    let before = Infinity;
    for (let table = 0; table < scanned.length; table++) {
      if (!(set & (1 << table))) continue;
      size *= scanned[table];
      if (costs[set ^ (1 << table)] >= before) continue;
      before = costs[set ^ (1 << table)];
      lasts[set] = table;
    }
    for (let at = 0; at < masks.length; at++) if ((set & masks[at]) === masks[at]) size *= shares[at];
    const isSingle = !(set & (set - 1));
    costs.push(isSingle ? 0 : before + Math.max(1, size));
  }
  const order = [];
  for (let set = all; set; set ^= 1 << lasts[set]) order.push(lasts[set]);
  return order.reverse();
}
