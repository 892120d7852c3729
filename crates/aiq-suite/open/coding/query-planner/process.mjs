// The catalogue is stale and takes values to be equally common and independent. In truth each value has its own share
// and fan-out and belongs to an unlabelled segment, tenants come in kinds, and some tables are purged once a day.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Choose join orders where the statistics mislead";

const COLUMNS = list("brand category channel country owner region source warehouse");
const CLIENTS = list("admin api batch dashboard export mobile");
const TABLES_IN_QUERY = 6;
const NOISE = 0.25;

/** @typedef {ReturnType<typeof world>} World */

/**
 * Every effect is a natural logarithm, added to that of the catalogue's estimate.
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const effect = (/** @type {number} */ deviation) => round(random.normal(0, deviation), 1);
  const names = random.sample(SERVICES, byLevel(level, [10, 14, 18, 22, 26]));
  const segments = byLevel(level, [2, 2, 3, 3, 3]);
  const kinds = byLevel(level, [3, 4, 6, 7, 8]);
  // A column's values mean the same in every table that has it.
  const domains = COLUMNS.map((name) => ({
    name,
    segments: times(random.int(30, 70), () => random.int(0, segments - 1)),
  }));
  const purged = random.sample(names, Math.round(names.length / 3));
  const tables = names.map((name) => ({
    name,
    rows: Math.round(Math.exp(random.real(20, 22.5))),
    stale: effect(0.4),
    byKind: times(kinds, () => effect(0.8)),
    purgeHour: purged.includes(name) ? random.int(0, 23) : -1,
    columns: random.sample(domains, 2).map((domain) => {
      const count = domain.segments.length;
      const weights = times(count, () => random.normal(0, 1.1));
      const mean = Math.log(weights.reduce((total, weight) => total + Math.exp(weight), 0) / count);
      return {
        ...domain,
        shares: weights.map((weight) => round(weight - mean, 1)),
        // How many more children than usual a parent row with this value has.
        fanOuts: times(count, () => effect(1.1)),
      };
    }),
  }));
  const keys = tables.flatMap((_, child) =>
    random.sample(times(child, Number), 2).map((parent) => ({
      child,
      parent,
      matched: effect(0.4),
      // Filters on the two sides keep more rows together if their values share a segment, and fewer if not.
      coupling: random.chance(0.7) ? round(random.real(1.6, 2.4)) : 0,
    })),
  );
  const tenants = random.words(byLevel(level, [30, 60, 90, 120, 150])).map((name) => ({
    name,
    kind: random.int(0, kinds - 1),
  }));
  return { tables, keys, tenants };
}

/**
 * Connected tables, in no telling order, and the keys that connect them.
 * @param {World["keys"]} keys
 * @param {Random} random
 */
function drawTree(keys, random) {
  const used = [random.pick(keys)];
  const members = [used[0].child, used[0].parent];
  while (members.length < TABLES_IN_QUERY) {
    const key = random.pick(keys);
    const hasChild = members.includes(key.child);
    if (hasChild === members.includes(key.parent)) continue;
    members.push(hasChild ? key.parent : key.child);
    used.push(key);
  }
  return { members: random.shuffled(members), used };
}

/** @type {Process<World>["draw"]} */
export function draw({ tables, keys, tenants }, random, part) {
  const count = (/** @type {number} */ logarithm) => Math.ceil(Math.exp(random.normal(logarithm, NOISE)));
  const queries = times(part === "sample" ? 300 : 1200, () => {
    const tenant = tenants[random.zipf(tenants.length, 0.5)];
    const hour = random.int(0, 23);
    const { members, used } = drawTree(keys, random);
    const filters = /** @type {[number, string, number][]} */ ([]);
    const scans = members.map((member, at) => {
      const { rows, stale, byKind, purgeHour, columns } = tables[member];
      const filled = purgeHour < 0 ? 0 : ((hour - purgeHour + 24) % 24) / 6 - 2;
      const size = Math.log(rows) + stale + byKind[tenant.kind] + filled;
      if (random.chance(0.15)) return { size, fanOut: 0, segment: -1 };
      const { name, shares, fanOuts, segments } = random.pick(columns);
      const value = random.zipf(shares.length, 0.7);
      filters.push([at, name, value]);
      return { size: size + shares[value] - Math.log(shares.length), fanOut: fanOuts[value], segment: segments[value] };
    });
    const scanned = scans.map(({ size }) => count(size));
    const joins = used.map(({ child, parent }) => [members.indexOf(child), members.indexOf(parent)]);
    const joined = used.map((key, at) => {
      const [child, parent] = joins[at].map((position) => scans[position]);
      const agreement = child.segment < 0 || parent.segment < 0 ? 0 : child.segment === parent.segment ? 0.7 : -1;
      const estimate = Math.log((scanned[joins[at][0]] * scanned[joins[at][1]]) / tables[key.parent].rows);
      return count(estimate + key.matched + parent.fanOut + key.coupling * agreement);
    });
    const names = members.map((member) => tables[member].name);
    return { tenant: tenant.name, client: random.pick(CLIENTS), hour, tables: names, joins, filters, scanned, joined };
  });
  return {
    tables: tables.map(({ name, rows, columns }) => ({
      name,
      rows,
      columns: Object.fromEntries(columns.map((column) => [column.name, column.shares.length])),
    })),
    keys: keys.map(({ child, parent }) => ({ child: tables[child].name, parent: tables[parent].name })),
    queries,
  };
}
