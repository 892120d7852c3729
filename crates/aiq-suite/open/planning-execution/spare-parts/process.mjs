// A procedure opens unlisted assemblies, whose parts differ with the asset's unlisted build. Old assets need an
// overhaul, crews have pet parts, and a supplier is late in its busy season and at a site that it serves badly.
import { byLevel, list, PLACES, round, times } from "../../kit/common.mjs";

export const title = "Order the spare parts for a maintenance shutdown";

const SORTS = list("belt bolt bush clamp filter fuse gasket hose ring seal shim valve");
const BUILDS = 3;
const MOST_HOURS = 9000;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ procedure: number, asset: number, crew: number, hours: number }} Job */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const sites = random.sample(PLACES, 5);
  const suppliers = random.words(6).map((name) => ({ name, busyFrom: random.int(1, 12), far: random.pick(sites) }));
  const numbers = times(900, (at) => 100 + at);
  const names = random.sample(numbers, 54).map((number) => `${random.pick(SORTS)}${number}`);
  const anyPart = () => random.int(0, names.length - 1);
  const assemblies = times(byLevel(level, [14, 20, 26, 30, 34]), () =>
    times(3, (slot) => {
      const usual = anyPart();
      return { byBuild: times(BUILDS, () => (slot ? usual : anyPart())), rate: round(random.real(1, 3), 1) };
    }),
  );
  const procedures = random.sample(numbers, byLevel(level, [200, 360, 520, 620, 720])).map((number) => {
    const opens = random.sample(assemblies.keys(), 2);
    // A manual was written for one build, and covers the main assembly in part.
    const listed = assemblies[opens[0]].filter(() => random.chance(0.55));
    const manual = Object.fromEntries(listed.map(({ byBuild, rate }) => [names[byBuild[0]], Math.round(rate)]));
    return { name: `pm${number}`, manual, opens };
  });
  const causes = {
    assemblies,
    procedures,
    assets: random.words(byLevel(level, [30, 45, 60, 75, 90])).map((name) => ({ name, build: random.int(0, 2) })),
    crews: random.words(10).map((name) => ({ name, pet: anyPart(), rate: round(random.real(0.8, 2), 1) })),
    overhauls: times(BUILDS, () => ({
      fromHours: random.int(5500, 7500),
      parts: times(3, anyPart),
      rate: round(random.real(2, 3.5), 1),
    })),
    stray: 0.03,
  };
  const usage = names.map(() => 0);
  for (let job = 0; job < 2000; job++) addRates(causes, anyJob(causes, random), usage);
  const parts = names.map((name, at) => {
    const holding = random.int(4, 12);
    const shortage = Math.round(holding * random.real(2, 5));
    return { name, supplier: random.pick(suppliers).name, holding, shortage, per_job: round(usage[at] / 2000) };
  });
  return { ...causes, parts, sites, suppliers, lateness: { usual: 0.03, strained: 0.9 } };
}

/** @type {(causes: Record<"procedures" | "assets" | "crews", unknown[]>, random: Random) => Job} */
const anyJob = ({ procedures, assets, crews }, random) => ({
  procedure: random.zipf(procedures.length, 0.4),
  asset: random.int(0, assets.length - 1),
  crew: random.int(0, crews.length - 1),
  hours: random.int(200, MOST_HOURS),
});

/**
 * Adds the mean need of one job to `rates`.
 * @param {any} causes
 * @param {Job} job
 * @param {number[]} rates
 */
function addRates({ assemblies, procedures, assets, crews, overhauls }, { procedure, asset, crew, hours }, rates) {
  const { build } = assets[asset];
  for (const opened of procedures[procedure].opens) {
    for (const { byBuild, rate } of assemblies[opened]) rates[byBuild[build]] += rate;
  }
  const overhaul = overhauls[build];
  if (hours >= overhaul.fromHours) for (const part of overhaul.parts) rates[part] += overhaul.rate;
  rates[crews[crew].pet] += crews[crew].rate;
}

/** @type {(random: Random, mean: number) => number} */
function poisson(random, mean) {
  let count = 0;
  for (let left = mean - random.exponential(1); left > 0; left -= random.exponential(1)) count++;
  return count;
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({
  ...world,
  parts: undefined,
  procedures: Object.fromEntries(world.procedures.map(({ name, opens }) => [name, opens])),
});

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const { parts, procedures, assets, crews, sites, suppliers, lateness, stray } = world;
  const shutdowns = times(part === "sample" ? 200 : 500, () => {
    const month = random.int(1, 12);
    const site = random.pick(sites);
    const jobs = times(random.int(4, 7), () => anyJob(world, random));
    const rates = parts.map(() => stray);
    for (const job of jobs) addRates(world, job, rates);
    const counts = rates.map((rate) => poisson(random, rate));
    const late = suppliers.filter(({ busyFrom, far }) =>
      random.chance((month - busyFrom + 12) % 12 < 3 || site === far ? lateness.strained : lateness.usual),
    );
    const rows = jobs.map((it) => [
      procedures[it.procedure].name,
      assets[it.asset].name,
      crews[it.crew].name,
      it.hours,
    ]);
    return {
      plan: { month, site, jobs: rows },
      needed: Object.fromEntries(parts.flatMap(({ name }, at) => (counts[at] ? [[name, counts[at]]] : []))),
      late: late.map(({ name }) => name),
    };
  });
  return { parts, procedures: procedures.map(({ name, manual }) => ({ name, manual })), shutdowns };
}
