// Routes fall into unlabelled kinds, each with a rule for whether an object is asked for again. Clients fall into
// unlabelled groups, which decide for each kind how soon.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Raise a response cache's hit rate";

const OPS = list("get head list poll sync");
const FORMATS = list("csv html json pdf");
const VIEWS = list("detail export feed history search stats summary");
const GROUPS = [0, 1, 2, 3];
/** What says that an object will be asked for again: its last `op`, its `count` so far, or a trait that it keeps. */
const SIGNS = list("op count group kb format digit");
const REQUESTS_OF_A_WORKER = 2000;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const signs = random.shuffled(SIGNS);
  const kinds = times(byLevel(level, [3, 6, 9, 11, 13]), (at) => ({
    sign: signs[at % signs.length],
    closingOp: random.pick(OPS),
    count: random.int(2, 4),
    groups: random.sample(GROUPS, 2),
    formats: random.sample(FORMATS, 2),
    digits: random.sample("0123456789", 4),
    kb: random.int(25, 60),
    isRegular: random.chance(0.6),
    slowGroups: random.sample(GROUPS, 2),
    gap: random.int(1000, 1800),
    slowGap: random.int(4500, 6500),
  }));
  const paths = SERVICES.flatMap((service) => VIEWS.map((view) => `${service}-${view}`));
  const routes = random.sample(paths, byLevel(level, [60, 150, 280, 310, 336]));
  const clients = random.words(byLevel(level, [200, 600, 1300, 1600, 2000]));
  return {
    kinds,
    kindOf: Object.fromEntries(routes.map((route, at) => [route, at % kinds.length])),
    groupOf: Object.fromEntries(clients.map((client) => [client, random.pick(GROUPS)])),
  };
}

/** @type {Process<World>["draw"]} */
export function draw({ kinds, kindOf, groupOf }, random, part) {
  const routes = Object.keys(kindOf);
  const clients = Object.keys(groupOf);
  /** @type {(worker: number, start: number) => { time: number }[]} */
  const requestsOfAnObject = (worker, start) => {
    const route = routes[random.zipf(routes.length, 0.6)];
    const client = clients[random.zipf(clients.length, 0.6)];
    const kind = kinds[kindOf[route]];
    const id = String(random.int(10000, 99999));
    const format = random.pick(FORMATS);
    const kb = random.int(1, 80);
    const isWanted = {
      group: kind.groups.includes(groupOf[client]),
      kb: kb > kind.kb,
      format: kind.formats.includes(format),
      digit: kind.digits.includes(id[4]),
    }[kind.sign];
    const again = isWanted === undefined ? 0.6 : isWanted ? 0.75 : 0.08;
    let visits = kind.sign === "count" ? kind.count : 1;
    while (kind.sign !== "count" && visits < 5 && random.chance(again)) visits++;

    const gap = kind.slowGroups.includes(groupOf[client]) ? kind.slowGap : kind.gap;
    const otherOps = OPS.filter((op) => op !== kind.closingOp);
    let time = start;
    return times(visits, (visit) => {
      if (visit) time += 1 + Math.round(kind.isRegular ? gap * random.real(0.9, 1.1) : random.exponential(gap));
      const op = kind.sign !== "op" ? random.pick(OPS) : visit === visits - 1 ? kind.closingOp : random.pick(otherOps);
      return { worker, time, key: `/${route}/${id}.${format}`, op, client, kb };
    });
  };
  const workers = times(part === "sample" ? 2 : 6, (worker) => {
    const objects = times(REQUESTS_OF_A_WORKER * 0.6, (at) => requestsOfAnObject(worker, at * 25 + random.int(0, 24)));
    const inOrder = objects.flat().sort((a, b) => a.time - b.time);
    return inOrder.slice(0, REQUESTS_OF_A_WORKER);
  });
  return { requests: workers.flat() };
}
