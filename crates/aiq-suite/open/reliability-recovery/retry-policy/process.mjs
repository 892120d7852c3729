// Each endpoint runs on one of a few undeclared stacks, and a stack reports each kind of outage by an error of its own
// choice and recovers at its own pace. Quotas refill by the clock, some SDKs garble large payloads, and a standby is of
// little use from the regions in which it shares a site with the service.
import { byLevel, list, PLACES, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Decide when to retry, fail over or give up";

const ACTIONS = list("count create delete export get list search update");
const ERRORS = list("http_500 http_502 http_503 http_504 refused reset");
/** For each kind of outage: the bounds of its median length, the spread of its logarithm, and a standby's chance. */
const KINDS = {
  blip: { seconds: [0.3, 2.5], spread: 0.3, standby: 0.95 },
  restart: { seconds: [5, 30], spread: 0.07, standby: 0.95 },
  overload: { seconds: [4, 25], spread: 0.25, standby: 0.3 },
  down: { seconds: [300, 1500], spread: 0.4, standby: 0.95 },
  quota: { seconds: [], spread: 0, standby: 0.05 },
  rejected: { seconds: [], spread: 0, standby: 0.03 },
};
/** How often an outage shows as any error at all, in place of its usual one. */
const STRAY = 0.1;
const TOOK_SPREAD = 0.7;
/** What is left of a standby's chance where it shares a site. */
const SHARED_SITE = 0.1;
/** How much likelier a rejection is for a payload that the SDK garbles. */
const GARBLED = 40;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const logBetween = (/** @type {number[]} */ [low, high]) => random.real(Math.log(low), Math.log(high));
  const stacks = times(byLevel(level, [5, 9, 14, 16, 18]), () => {
    const errors = random.shuffled(ERRORS);
    return {
      window: random.pick([15, 20, 30, 60]),
      causes: Object.entries(KINDS).map(([kind, { seconds, spread, standby }], at) => ({
        kind,
        spread,
        standby,
        weight: random.real(0.4, 1.6) * (kind === "rejected" ? 0.5 : 1),
        error: errors[at],
        logSeconds: seconds.length ? logBetween(seconds) : 0,
        logTook: logBetween([80, 800]),
      })),
    };
  });
  const regions = random.sample(PLACES, 6);
  const services = random.sample(SERVICES, byLevel(level, [14, 28, 42, 45, 48]));
  const layouts = times(4, () => random.sample(regions, 2));
  const endpoints = services.flatMap((service) => {
    const usual = random.int(0, stacks.length - 1);
    const sharedIn = random.pick(layouts);
    return ACTIONS.map((action) => ({
      name: `${service}.${action}`,
      stack: random.chance(0.4) ? usual : random.int(0, stacks.length - 1),
      sharedIn,
    }));
  });
  const sdks = list("go java node python ruby").flatMap((language) => [`${language}-2`, `${language}-3`]);
  const garblesFrom = Object.fromEntries(random.sample(sdks, 3).map((sdk) => [sdk, random.int(25, 60)]));
  return { stacks, regions, endpoints: random.shuffled(endpoints), sdks, garblesFrom };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ stacks, endpoints, garblesFrom }) => ({
  stacks,
  endpoints,
  garblesFrom,
  stray: STRAY,
  tookSpread: TOOK_SPREAD,
  sharedSite: SHARED_SITE,
  garbled: GARBLED,
});

/** @type {(random: Random, cause: World["stacks"][0]["causes"][0], untilRefill: number) => number | null} */
function outageLength(random, { kind, logSeconds, spread }, untilRefill) {
  if (kind === "rejected") return null;
  if (kind === "quota") return round(untilRefill + random.real(0.05, 0.5));
  const share = random.real(1e-6, 1 - 1e-6);
  return round(Math.exp(logSeconds + spread * Math.log(share / (1 - share))));
}

/** @type {Process<World>["draw"]} */
export function draw({ stacks, regions, endpoints, sdks, garblesFrom }, random, part) {
  const failures = times(part === "sample" ? 800 : 3900, () => {
    const endpoint = endpoints[random.zipf(endpoints.length, 0.3)];
    const { window, causes } = stacks[endpoint.stack];
    const region = random.pick(regions);
    const sdk = random.pick(sdks);
    const kb = Math.ceil(random.exponential(45));
    const at = random.int(0, 863_999) / 10;
    const isGarbled = kb >= (garblesFrom[sdk] ?? Infinity);
    const weights = causes.map(({ kind, weight }) => (isGarbled && kind === "rejected" ? GARBLED * weight : weight));
    const cause = causes[random.weighted(weights)];
    return {
      endpoint: endpoint.name,
      region,
      sdk,
      kb,
      at,
      error: random.chance(isGarbled ? 1 : STRAY) ? random.pick(ERRORS) : cause.error,
      took_ms: Math.ceil(Math.exp(random.normal(cause.logTook, TOOK_SPREAD))),
      delay_cost: random.pick([0.1, 0.3, 0.6, 1.5]),
      failover_cost: random.int(5, 22),
      loss: random.int(25, 45),
      back_after: outageLength(random, cause, window - (at % window)),
      standby_ok: random.chance(cause.standby * (endpoint.sharedIn.includes(region) ? SHARED_SITE : 1)),
    };
  });
  return { failures };
}
