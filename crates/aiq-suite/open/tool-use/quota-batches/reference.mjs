// Works out each size's chance of being accepted, and from the queue's end backwards the fewest expected requests.
import known from "./known.mjs";

const { stores, resources, tenants, expands, limit, spread } = known;
let plans;

function priced([verb, resource, tenant, rows, asked]) {
  const { store, perRecord } = resources[resource];
  const records = Math.min(rows, tenants[tenant].cap);
  let own = 10 + records * perRecord * stores[store].byVerb[verb];
  for (const name of asked) own += expands[name].flat + records * expands[name].perRecord;
  return { store, isWrite: verb === "update" || verb === "delete", own };
}

/** By size, the chance that a request from this place is accepted. It ends with the first that has none. */
function chancesFrom(prices, from) {
  const chances = [1];
  let [cost, variance, opened, written] = [0, 0, 0, 0];
  for (let at = from; at < prices.length; at++) {
    const { store, isWrite, own } = prices[at];
    const bit = 1 << store;
    cost += own + (opened & bit ? 0 : stores[store].opening) + (written & bit && !isWrite ? stores[store].flush : 0);
    variance += (own * spread) ** 2;
    opened |= bit;
    written = isWrite ? written | bit : written & ~bit;
    const room = at === from ? Infinity : (limit - cost) / Math.sqrt(variance);
    if (room < -2) break;
    chances.push(room > 4 ? 1 : 1 / (1 + Math.exp(-1.6 * room - 0.07 * room * room * room)));
  }
  chances.push(0);
  return chances;
}

export function begin(operations) {
  const prices = operations.map(priced);
  const needed = new Float64Array(prices.length + 1);
  plans = [];
  for (let from = prices.length - 1; from >= 0; from--) {
    const chances = chancesFrom(prices, from);
    const safe = chances.lastIndexOf(1);
    // Both go by the size that is known to be too large.
    const sizes = [];
    const requests = [];
    for (let tooLarge = safe + 1; tooLarge < chances.length; tooLarge++) {
      requests[tooLarge] = Infinity;
      for (let count = Math.max(1, safe - 2); count < tooLarge; count++) {
        const risk = (1 - chances[count]) / (1 - chances[tooLarge]);
        const expected = 1 + (1 - risk) * needed[from + count] + (risk ? risk * requests[count] : 0);
        if (expected > requests[tooLarge]) continue;
        requests[tooLarge] = expected;
        sizes[tooLarge] = count;
      }
    }
    needed[from] = requests.at(-1);
    plans[from] = sizes;
  }
}

export function size(from, rejected) {
  return rejected ? (plans[from][rejected] ?? rejected - 1) : plans[from].at(-1);
}
