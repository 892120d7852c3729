// Ranks by each function's exact chance of being the faulty one.
import known from "./known.mjs";

const roles = known.functions.map(([role]) => known.roles[role]);
/** Each function's prior, times the chance that no test notices its fault. */
const silent = known.functions.map(([, proneness]) => proneness);
let names;
let byName;

export function prepare(functions, tests) {
  names = functions.map(({ name }) => name);
  byName = new Map();
  known.tests.forEach(([style, flakiness, kinds, isLeaky, badRunners, unseen], place) => {
    const test = { style, flakiness, kinds, isLeaky, badRunners };
    const reaches = [...tests[place].covers, ...unseen];
    byName.set(tests[place].name, { test, place, reaches });
    for (const at of reaches) silent[at] *= 1 - roles[at].noticed[test.style];
  });
}

export function locate({ runner, failed }) {
  // `asSeen` allows any cause for each failure. `byChance` is the part of it in which the fault caused none.
  const asSeen = Float64Array.from(silent);
  const byChance = Float64Array.from(silent);
  let dirtyUntil = -1;
  for (const [name, error] of failed) {
    const { test, place, reaches } = byName.get(name);
    const kind = known.kinds.indexOf(error);
    const anyway =
      test.flakiness +
      (test.badRunners.includes(runner) ? known.onBadRunner : 0) +
      (place <= dirtyUntil ? known.afterLeak : 0);
    for (const at of reaches) {
      const noticed = roles[at].noticed[test.style];
      const odds = ((1 - anyway) * noticed * roles[at].kinds[kind]) / (anyway * test.kinds[kind]);
      asSeen[at] *= (1 + odds) / (1 - noticed);
      byChance[at] /= 1 - noticed;
    }
    if (test.isLeaky) dirtyUntil = place + known.leakLength;
  }
  for (let at = 0; at < asSeen.length; at++) asSeen[at] -= byChance[at];
  const ranking = [];
  while (ranking.length < 10) {
    let best = 0;
    for (let at = 1; at < asSeen.length; at++) if (asSeen[at] > asSeen[best]) best = at;
    ranking.push(names[best]);
    asSeen[best] = -1;
  }
  return ranking;
}
