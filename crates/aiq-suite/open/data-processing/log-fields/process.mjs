// A program's layout is its own, but what its keys, units, levels and codes mean comes from an unlabelled library, which
// may change at some version. Clocks follow the subnet's site, the phrase says who acted, and each role has a deadline.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Extract fields from the logs of many programs";

const ROLES = list("agent api cron indexer proxy sync worker");
const LEVELS = list("debug info warn error fatal");
const SCALES = ["DEBUG INFO WARN ERROR FATAL", "0 1 2 3 4", "4 3 2 1 0", "7 6 4 3 2", "1 2 3 4 5", "5 4 3 2 1"].map(
  list,
);
const OUTCOMES = list("ok denied missing conflict throttled crashed");
const DURATION_KEYS = list("dur elapsed latency took wall");
const SIZE_KEYS = list("bytes len out size vol");
const DURATION_UNITS = [0.001, 1, 10, 1000];
const SIZE_UNITS = [1, 8, 512, 1000, 1024];
const MONTHS = list("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
const VERBS = list(`
  added alerted approved assigned audited banned billed blocked called charged checked copied credited delegated
  enrolled flagged followed granted invited joined linked locked matched merged messaged moved muted notified paged paid
  pinged promoted queued rated referred refunded reminded removed reported reset reviewed tagged unlocked verified`);
const LINKS = list("after as for over via with");
const FIRST_SECOND = Date.UTC(2025, 1, 1) / 1000;
const DAY = 86_400;
const DAYS = 100;
const VERSIONS = 8;
const CODES = 32;

/** @type {((stamp: string, host: string, program: string, level: string, text: string, pairs: any[][]) => string)[]} */
const LAYOUTS = [
  (stamp, host, program, level, text, pairs) =>
    `${stamp} ${host} ${program} [${level}] ${text} ${pairs.map((pair) => pair.join("=")).join(" ")}`,
  (stamp, host, program, level, text, pairs) =>
    `<${level}> ${stamp} ${program} on ${host} - ${text} (${pairs.map((pair) => pair.join(": ")).join(", ")})`,
  (stamp, host, program, level, text, pairs) =>
    JSON.stringify({ at: stamp, level, app: program, host, msg: text, ...Object.fromEntries(pairs) }),
  (stamp, host, program, level, text, pairs) =>
    `${host}|${program}|${stamp}|${pairs.map((pair) => pair.join(":")).join(";")}|level=${level}|${text}`,
];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const libraries = times(byLevel(level, [8, 18, 30, 34, 38]), () => ({
    // The first key of each pair is the true one. The second measures something else, such as time spent in a queue.
    durationKeys: random.sample(DURATION_KEYS, 2),
    sizeKeys: random.sample(SIZE_KEYS, 2),
    durationUnit: random.pick(DURATION_UNITS),
    sizeUnit: random.pick(SIZE_UNITS),
    scale: random.pick(SCALES),
    outcomes: times(CODES, (code) => (code ? random.int(0, OUTCOMES.length - 1) : 0)),
    isLocal: random.chance(0.75),
    isDayFirst: random.chance(0.5),
  }));
  const names = SERVICES.flatMap((service) => ROLES.map((role) => `${service}-${role}`));
  const programs = random.sample(names, byLevel(level, [70, 150, 240, 270, 300])).map((name) => ({
    name,
    layout: random.int(0, LAYOUTS.length - 1),
    stamp: random.int(0, 3),
    // Some programs are set up to show durations or sizes in another unit than their library's.
    units: [DURATION_UNITS, SIZE_UNITS].map((units) => (random.chance(0.4) ? random.pick(units) : 0)),
    libraries: random.sample(libraries.keys(), 2),
    changedIn: random.chance(0.8) ? random.int(2, VERSIONS) : VERSIONS + 1,
  }));
  const sites = times(byLevel(level, [4, 7, 10, 12, 14]), () => ({
    offset: random.int(-16, 20) * 1800,
    summerFrom: FIRST_SECOND + (random.chance(0.8) ? random.int(25, 75) : DAYS) * DAY,
  }));
  // For each linking word: which of the two accounts acted, or 2 for neither.
  const grammars = times(6, () => Object.fromEntries(LINKS.map((link) => [link, random.weighted([2, 2, 1])])));
  const subnets = random.sample(times(256, Number), byLevel(level, [50, 120, 200, 225, 250]));
  return {
    libraries,
    programs,
    sites,
    subnets: subnets.map((number) => ({ number, site: random.int(0, sites.length - 1) })),
    verbs: random.shuffled(VERBS).map((verb) => ({ verb, actors: random.pick(grammars) })),
    deadlines: Object.fromEntries(ROLES.map((role) => [role, random.pick([2000, 5000, 10_000, 30_000])])),
    users: random.words(60),
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ libraries, programs, sites, subnets, verbs, deadlines }) => ({
  programs: programs.map(({ name, libraries, changedIn, units }) => [name, [libraries, changedIn, units]]),
  subnets: subnets.map(({ number, site }) => [number, site]),
  libraries,
  sites,
  verbs,
  deadlines,
});

/** @type {(second: number, style: number, isDayFirst: boolean) => string} */
function stampOf(second, style, isDayFirst) {
  const [year, month, day, clock] = new Date(second * 1000).toISOString().split(/[-T.]/);
  if (style === 0) return `${year}-${month}-${day}T${clock}`;
  if (style === 1) return `${MONTHS[Number(month) - 1]} ${day} ${year} ${clock}`;
  if (style === 2) return `${year}${month}${day}-${clock.replaceAll(":", "")}`;
  return `${isDayFirst ? `${day}/${month}` : `${month}/${day}`}/${year} ${clock}`;
}

/** @type {Process<World>["draw"]} */
export function draw({ libraries, programs, sites, subnets, verbs, deadlines, users }, random, part) {
  const lines = times(part === "sample" ? 450 : 2000, () => {
    const program = programs[random.zipf(programs.length, 0.5)];
    const version = random.int(1, VERSIONS);
    const library = libraries[program.libraries[Number(version >= program.changedIn)]];
    const subnet = subnets[random.zipf(subnets.length, 0.5)];
    const { offset, summerFrom } = sites[subnet.site];
    const time = FIRST_SECOND + random.int(0, DAYS * DAY - 1);
    const shown = library.isLocal ? time + offset + (time >= summerFrom ? 3600 : 0) : time;
    const { verb, actors } = verbs[random.zipf(verbs.length, 0.5)];
    const link = random.pick(LINKS);
    const accounts = [random.pick(users), random.pick(users)];
    const level = random.weighted([2, 3, 3, 2, 1]);
    const code = random.zipf(CODES, 0.5);

    const pairs = /** @type {[string, number][]} */ ([["code", code]]);
    /** @type {(keys: string[], unit: number, typical: number) => number | null} */
    const measure = (keys, unit, typical) =>
      keys.map((key, at) => {
        if (random.chance(at ? 0.4 : 0.12)) return null;
        const count = Math.ceil((typical * Math.exp(random.normal(0, 2))) / unit);
        pairs.push([key, count]);
        return Math.round(count * unit * 1000) / 1000;
      })[0];
    const duration = measure(library.durationKeys, program.units[0] || library.durationUnit, 2000);
    const bytes = measure(library.sizeKeys, program.units[1] || library.sizeUnit, 50_000);
    const isLate = duration !== null && duration >= deadlines[program.name.split("-")[1]];

    const line = LAYOUTS[program.layout](
      stampOf(shown, program.stamp, library.isDayFirst),
      `10.${random.int(0, 3)}.${subnet.number}.${random.int(2, 254)}`,
      `${program.name}/${version}.${random.int(0, 9)}`,
      library.scale[level],
      `${verb} @${accounts[0]} ${link} @${accounts[1]}`,
      random.shuffled(pairs),
    );
    const outcome = isLate ? "timeout" : OUTCOMES[library.outcomes[code]];
    const user = accounts[actors[link]] ?? null;
    return { line, fields: { time, level: LEVELS[level], user, duration_ms: duration, bytes, outcome } };
  });
  return { lines };
}
