// Weighs the kinds of outage by the evidence, and finds the cheapest times to call by dynamic programming.
import known from "./known.mjs";

const MOST_RETRIES = 7;
const GRID = [0, ...Array.from({ length: 30 }, (_, at) => 0.4 * 1.18 ** at)];
const endpoints = new Map(known.endpoints.map((endpoint) => [endpoint.name, endpoint]));

const lasting = ({ kind, logSeconds, spread }, time) =>
  kind === "rejected" ? 1 : 1 / (1 + Math.exp((Math.log(time) - logSeconds) / spread));
const curves = known.stacks.map(({ causes }) => causes.map((cause) => GRID.map((time) => lasting(cause, time))));

/** In proportion to the chance of this cause. */
function weigh(cause, { sdk, kb, error, took_ms }, errors) {
  const isGarbled = kb >= (known.garblesFrom[sdk] ?? Infinity);
  const stray = isGarbled ? 1 : known.stray;
  const prior = cause.weight * (isGarbled && cause.kind === "rejected" ? known.garbled : 1);
  const distance = (Math.log(took_ms) - cause.logTook) / known.tookSpread;
  return prior * (stray / errors + (error === cause.error ? 1 - stray : 0)) * Math.exp((-distance * distance) / 2);
}

/** The times worth a call, each with the weight of the outages that outlast it, and of those that a standby saves. */
function outlook(failure) {
  const { stack, sharedIn } = endpoints.get(failure.endpoint);
  const { window, causes } = known.stacks[stack];
  const site = sharedIn.includes(failure.region) ? known.sharedSite : 1;
  const refill = window - (failure.at % window) + 0.51;
  const times = [...GRID];
  const place = GRID.findLastIndex((time) => time < refill) + 1;
  times.splice(place, 0, refill);
  const open = times.map(() => 0);
  const saved = times.map(() => 0);
  causes.forEach((cause, which) => {
    const weight = weigh(cause, failure, causes.length);
    const curve = curves[stack][which];
    for (let at = 0; at < times.length; at++) {
      let left;
      if (cause.kind === "quota") left = at < place ? 1 : 0;
      else left = at === place ? lasting(cause, refill) : curve[at < place ? at : at - 1];
      open[at] += weight * left;
      saved[at] += weight * left * cause.standby * site;
    }
  });
  return { times, open, saved };
}

export function plan(failure) {
  const { delay_cost, failover_cost, loss } = failure;
  const { times, open, saved } = outlook(failure);
  const costs = times.map(() => 0);
  const next = times.map(() => 0);
  const gain = (at) => Math.max(0, saved[at] * loss - open[at] * failover_cost);
  for (let at = times.length - 1; at >= 0; at--) {
    costs[at] = open[at] * loss - gain(at);
    for (let later = at + 1; later < times.length; later++) {
      const cost = open[at] * (1 + (times[later] - times[at]) * delay_cost) + costs[later];
      if (cost >= costs[at]) continue;
      costs[at] = cost;
      next[at] = later;
    }
  }
  const steps = [];
  let at = 0;
  for (; next[at] && steps.length < MOST_RETRIES; at = next[at]) steps.push(times[next[at]] - times[at]);
  return gain(at) ? [...steps, "failover"] : steps;
}
