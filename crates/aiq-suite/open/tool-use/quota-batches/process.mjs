// An operation costs by the records that it touches, which depends on its tenant's size, and by what it expands.
// Resources live in unnamed stores. A request pays once to open each, and again to read from one that it wrote to.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Batch API operations under a hidden cost limit";

const VERBS = list("list search update delete");
const ROWS = [5, 10, 20, 25, 50, 100];
/** The standard deviation of an operation's own cost, as a share of it. */
const SPREAD = 0.06;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {[string, string, string, number, string[]]} Operation */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  /** @type {<T>(names: string[], make: () => T) => Record<string, T>} */
  const byName = (names, make) => Object.fromEntries(names.map((name) => [name, make()]));
  const stores = times(byLevel(level, [3, 5, 7, 8, 9]), () => ({
    opening: random.int(15, 75),
    flush: random.int(70, 170),
    byVerb: byName(VERBS, () => round(random.real(0.5, 1.6))),
  }));
  const resources = byName(random.sample(SERVICES, byLevel(level, [18, 30, 42, 45, 48])), () => ({
    store: random.int(0, stores.length - 1),
    perRecord: round(random.real(0.6, 1.8)),
  }));
  // A tenant's plan caps the records that an operation touches, whatever it asks for.
  const plans = [random.int(4, 8), random.int(18, 30), 100];
  const tenants = byName(random.words(byLevel(level, [100, 220, 340, 400, 460])), () => ({ cap: random.pick(plans) }));
  // Most expands are columns. Some are looked up for each record, and some are one call to another store.
  const expands = byName(random.words(byLevel(level, [80, 180, 280, 330, 380])), () => {
    const kind = random.weighted([6, 2, 2]);
    return {
      perRecord: kind === 1 ? round(random.real(1.5, 3.5)) : 0,
      flat: kind === 2 ? random.int(50, 130) : 0,
    };
  });
  return { stores, resources, tenants, expands, limit: 50 * random.int(22, 28), spread: SPREAD };
}

/** @type {Process<World>["draw"]} */
export function draw({ stores, resources, tenants, expands, limit }, random, part) {
  const [resourceNames, tenantNames, expandNames] = [resources, tenants, expands].map(Object.keys);
  const popular = (/** @type {string[]} */ names) => names[random.zipf(names.length, 0.85)];

  /** @type {(count: number, mostExpands: number) => Operation[]} */
  const makeOperations = (count, mostExpands) => {
    const pageSizes = random.sample(ROWS, 2);
    let tenant = popular(tenantNames);
    return times(count, () => {
      if (random.chance(0.3)) tenant = popular(tenantNames);
      const asked = new Set(times(random.int(mostExpands >> 1, mostExpands), () => popular(expandNames)));
      const verb = VERBS[random.weighted([4, 2, 2, 1])];
      return /** @type {Operation} */ ([verb, popular(resourceNames), tenant, random.pick(pageSizes), [...asked]]);
    });
  };

  /** @param {Operation} operation */
  const priced = ([verb, resource, tenant, rows, asked]) => {
    const { store, perRecord } = resources[resource];
    const records = Math.min(rows, tenants[tenant].cap);
    let own = 10 + records * perRecord * stores[store].byVerb[verb];
    for (const name of asked) own += expands[name].flat + records * expands[name].perRecord;
    return { store, isWrite: VERBS.indexOf(verb) > 1, own: own * random.normal(1, SPREAD) };
  };

  /**
   * How many operations fit from a place on, and what those cost.
   * @type {(prices: ReturnType<typeof priced>[], from: number) => { size: number, cost: number }}
   */
  const fill = (prices, from) => {
    let [size, cost, opened, written] = [0, 0, 0, 0];
    for (; from + size < prices.length; size++) {
      const { store, isWrite, own } = prices[from + size];
      const bit = 1 << store;
      const extra = (opened & bit ? 0 : stores[store].opening) + (written & bit && !isWrite ? stores[store].flush : 0);
      if (size && cost + own + extra > limit) break;
      cost += own + extra;
      opened |= bit;
      written = isWrite ? written | bit : written & ~bit;
    }
    return { size, cost };
  };

  const queues = times(part === "sample" ? 8 : 200, () => {
    const operations = makeOperations(random.int(35, 55), random.int(0, 3));
    const prices = operations.map(priced);
    return { operations, fits: prices.map((_, from) => fill(prices, from).size) };
  });
  const log = times(part === "sample" ? 1000 : 0, () => {
    const mostExpands = random.int(0, 3);
    const operations = makeOperations(random.int(3, 15 - 2 * mostExpands), mostExpands);
    const { size, cost } = fill(operations.map(priced), 0);
    return { operations, charged: size === operations.length ? Math.round(cost) : null };
  });
  return { log, queues };
}
