// An object belongs to its site or, where the site is a shared helper, to its caller. These owners fall into unlabelled
// subsystems, each of which keeps its objects under a condition of its own, and otherwise drops them at once.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Place allocations in arenas by their lifetime";

const TYPES = list("buffer closure list map record string");
const METHODS = list("DELETE GET POST PUT");
const PROTOCOLS = list("grpc h1 h2");
const ACTIONS = list("list show edit");
/** What can make a subsystem keep an object: see `isKept`. */
const CAUSES = list("tenant commit route trace size tenant request commit route");
const TYPICAL_LIFETIMES = [2, 60, 200, 500];
const TRACE_BUCKETS = 16;
const COMMITS = 3;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const routes = random.sample(SERVICES, 20).flatMap((service) => ACTIONS.map((action) => `${service}/${action}`));
  const tenants = random.words(byLevel(level, [40, 80, 120, 160, 200]));
  const conditional = times(byLevel(level, [6, 12, 18, 22, 27]), (at) => {
    const cause = CAUSES[at % CAUSES.length];
    const pairs = METHODS.length * PROTOCOLS.length;
    const cases = { tenant: 6, route: 6, trace: TRACE_BUCKETS, request: pairs, commit: 2, size: 2 }[cause] ?? 0;
    const kept = cause === "commit" ? [1] : random.sample(times(cases, Number), Math.ceil(cases / 4));
    return { cause, kept, commit: random.int(0, COMMITS - 1), span: random.pick([2, 3, 3]) };
  });
  const plain = [0, 1, 2].map((span) => ({ cause: "always", kept: [0], commit: 0, span }));
  const subsystems = [...plain, ...conditional];
  const anySubsystem = () => (random.chance(0.45) ? random.weighted([8, 2, 1]) : random.int(3, subsystems.length - 1));

  const siteCount = byLevel(level, [100, 180, 260, 320, 380]);
  const names = random.words(siteCount * 2);
  const callers = names.slice(siteCount).map((name) => ({ name, subsystem: anySubsystem() }));
  const [scratchType, lastingType] = random.shuffled(TYPES);
  const sites = names.slice(0, siteCount).map((name) => {
    const type = random.pick(TYPES);
    const usual = type === scratchType ? 0 : type === lastingType ? 1 : -1;
    const isUsual = usual >= 0 && random.chance(0.9);
    const isHelper = !isUsual && random.chance(0.35);
    return {
      name,
      type,
      subsystem: isUsual ? usual : isHelper ? -1 : anySubsystem(),
      callers: times(isHelper ? 12 : 4, () => random.int(0, callers.length - 1)),
      bytes: random.int(300, 700),
    };
  });
  return {
    routes: random.shuffled(routes).map((name) => ({ name, group: random.int(0, 5) })),
    tenants: tenants.map((name) => ({ name, group: random.int(0, 5) })),
    subsystems,
    callers,
    sites,
    // A request that allocates at one of these sites has stored what it built in a table that outlives it.
    commits: random.sample(times(siteCount, Number), COMMITS),
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ routes, tenants, subsystems, callers, sites, commits }) => ({
  routes: routes.map(({ name, group }) => [name, group]),
  tenants: tenants.map(({ name, group }) => [name, group]),
  owners: [...sites, ...callers].map(({ name, subsystem }) => [name, subsystem]),
  commits: commits.map((at) => sites[at].name),
  subsystems,
});

/** @type {Process<World>["draw"]} */
export function draw({ routes, tenants, subsystems, callers, sites, commits }, random, part) {
  const requests = times(part === "sample" ? 600 : 1800, () => {
    const route = routes[random.zipf(routes.length, 0.5)];
    const tenant = tenants[random.zipf(tenants.length, 0.5)];
    const method = random.pick(METHODS);
    const protocol = random.pick(PROTOCOLS);
    const trace = random.int(0, 999_999);
    const places = random.shuffled([
      ...times(random.int(5, 11), () => random.zipf(sites.length, 0.4)),
      ...commits.filter(() => random.chance(0.25)),
    ]);
    /** @type {(subsystem: World["subsystems"][0], bytes: number) => boolean} */
    const isKept = ({ cause, kept, commit }, bytes) => {
      /** @type {Record<string, number>} */
      const cases = {
        tenant: tenant.group,
        route: route.group,
        trace: trace % TRACE_BUCKETS,
        request: METHODS.indexOf(method) * PROTOCOLS.length + PROTOCOLS.indexOf(protocol),
        commit: Number(places.includes(commits[commit])),
        size: Number(bytes > 512),
      };
      return kept.includes(cases[cause] ?? 0);
    };
    const lifetimes = /** @type {number[]} */ ([]);
    const allocations = places.map((place) => {
      const site = sites[place];
      const caller = callers[random.pick(site.callers)];
      const bytes = 8 * Math.round((site.bytes * random.real(0.3, 1.7)) / 8);
      const subsystem = subsystems[site.subsystem < 0 ? caller.subsystem : site.subsystem];
      // Now and then a request fails, or a cache is full, and the object is dropped early.
      const span = isKept(subsystem, bytes) && random.chance(0.9) ? subsystem.span : 0;
      lifetimes.push(Math.ceil(TYPICAL_LIFETIMES[span] * random.real(0.5, 1.5)));
      return [site.name, caller.name, bytes];
    });
    return { route: route.name, tenant: tenant.name, method, protocol, trace, allocations, lifetimes };
  });
  const catalogue = sites.map(({ name, type }) => ({ name, type }));
  return { sites: catalogue.sort((a, b) => (a.name < b.name ? -1 : 1)), requests };
}
