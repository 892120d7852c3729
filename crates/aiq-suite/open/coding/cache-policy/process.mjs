// Each route has its own rule for whether an object is asked for again, and how soon.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Raise a response cache's hit rate";

const OPS = list("get head list poll sync touch");
const AGENTS = list("android batch cli ios partner web");
const REGIONS = list("ap eu sa us");
const FORMATS = list("csv html json pdf");
/** What says that an object will be asked for again: its last `op`, its `count` so far, or a trait that it keeps. */
const SIGNS = list("op count agent kb format digit");

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const signs = random.shuffled(SIGNS);
  const routes = random.sample(SERVICES, byLevel(level, [4, 6, 9, 11, 13])).map((name, at) => ({
    name,
    share: random.real(1, 2),
    sign: signs[at % signs.length],
    closingOp: random.pick(OPS),
    count: random.int(2, 4),
    agents: random.sample(AGENTS, 3),
    formats: random.sample(FORMATS, 2),
    digits: random.sample("0123456789", 4),
    kb: random.int(25, 60),
    isRegular: random.chance(0.5),
    slowRegions: random.sample(REGIONS, random.int(1, 2)),
    gap: random.int(700, 2000),
    slowGap: random.int(5000, 9000),
  }));
  return { routes };
}

/** @type {Process<World>["draw"]} */
export function draw({ routes }, random, part) {
  const count = part === "sample" ? 7000 : 14000;
  const shares = routes.map((route) => route.share);
  const requests = times(count / 2, (object) => {
    const route = routes[random.weighted(shares)];
    const id = String(random.int(100000, 999999));
    const format = random.pick(FORMATS);
    const traits = { agent: random.pick(AGENTS), region: random.pick(REGIONS), kb: random.int(1, 80) };
    const isWanted = {
      agent: route.agents.includes(traits.agent),
      kb: traits.kb > route.kb,
      format: route.formats.includes(format),
      digit: route.digits.includes(id[5]),
    }[route.sign];
    let visits = route.sign === "count" ? route.count : 1;
    while (route.sign !== "count" && random.chance(isWanted === undefined ? 0.6 : isWanted ? 0.78 : 0.08)) visits++;

    const gap = route.slowRegions.includes(traits.region) ? route.slowGap : route.gap;
    const otherOps = OPS.filter((op) => op !== route.closingOp);
    let time = object * 25 + random.int(0, 24);
    return times(visits, (visit) => {
      if (visit) time += 1 + Math.round(route.isRegular ? gap * random.real(0.95, 1.05) : random.exponential(gap));
      const op =
        route.sign !== "op" ? random.pick(OPS) : visit === visits - 1 ? route.closingOp : random.pick(otherOps);
      return { time, key: `/${route.name}/${id}.${format}`, op, ...traits };
    });
  });
  const inOrder = requests.flat().sort((a, b) => a.time - b.time);
  return { requests: inOrder.slice(0, count) };
}
