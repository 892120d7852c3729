// Finds the best order for the true median sizes.
import known from "./known.mjs";

const places = new Map(known.tables.map(({ name }, at) => [name, at]));
const kinds = new Map(known.tenants.map(({ name, kind }) => [name, kind]));
const keysByChild = known.tables.map((_, at) => known.keys.filter(({ child }) => child === at));

export function prepare() {}

export function plan({ tenant, hour, tables, joins, filters }) {
  const members = tables.map((name) => places.get(name));
  const scans = members.map((member) => {
    const { rows, stale, byKind, purgeHour } = known.tables[member];
    const filled = purgeHour < 0 ? 0 : ((hour - purgeHour + 24) % 24) / 6 - 2;
    return { size: rows * Math.exp(stale + byKind[kinds.get(tenant)] + filled), fanOut: 0, segment: -1 };
  });
  for (const [at, column, value] of filters) {
    const { shares, fanOuts, segments } = known.tables[members[at]].columns.find(({ name }) => name === column);
    const size = (scans[at].size * Math.exp(shares[value])) / shares.length;
    scans[at] = { size, fanOut: fanOuts[value], segment: segments[value] };
  }
  const shares = joins.map(([from, to]) => {
    const key = keysByChild[members[from]].find(({ parent }) => parent === members[to]);
    const child = scans[from];
    const parent = scans[to];
    const agreement = child.segment < 0 || parent.segment < 0 ? 0 : child.segment === parent.segment ? 0.7 : -1;
    return Math.exp(key.matched + parent.fanOut + key.coupling * agreement) / known.tables[key.parent].rows;
  });
  const scanned = scans.map(({ size }) => size);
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
