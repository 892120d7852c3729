// A commit does one kind of job on one feature. A feature's files go by several names, it is listed in the shared files
// of its group, and it may have been copied from a twin, on the day that is still on record for one of its files.
import { byLevel, list, round, times } from "../../kit/common.mjs";

export const title = "Name the files that a commit forgot";

/** A star stands for the feature's name. The files of one top folder agree on that name. */
const ROLES = list(`
  api/models/*.py api/routes/*.py api/tests/*.py api/tasks/*.py web/pages/*.tsx web/styles/*.css web/mocks/*.json
  db/tables/*.sql db/seeds/*.csv docs/*.md`);
const SHARED = list("config/flags/*.yaml config/grants/*.yaml config/locales/*.po");
const VERBS = list("add adjust allow clean drop extend fix handle move rename support update");
const BRANCHES = list("beta hotfix main next");
/** The mean number of unrelated files in a commit. */
const STRAYS = 0.4;
/** The chance of forgetting a change that a twin needs. */
const TWIN_SLIP = 0.8;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [90, 130, 170, 190, 210]);
  const words = random.words(count * 4 + 100);
  const name = () => words.pop() ?? "";
  const slots = ROLES.length + SHARED.length;
  /** @type {(length: number, many: number, high: number, low: number) => number[]} */
  const fewHigh = (length, many, high, low) => random.shuffled(times(length, (at) => (at < many ? high : low)));
  const jobs = times(byLevel(level, [4, 6, 8, 9, 10]), () => ({
    touches: [...fewHigh(ROLES.length, 4, 0.8, 0.04), ...fewHigh(SHARED.length, 1, 0.7, 0.03)],
    verbs: fewHigh(VERBS.length, 2, 0.35, 0.03),
  }));
  const habits = times(4, () => fewHigh(slots, 4, 0.65, 0.12));
  const authors = random.words(40).map((login) => ({ login, habit: random.int(0, habits.length - 1) }));
  const files = /** @type {{ path: string, creator: string, created: number, lines: number }[]} */ ([]);
  /** @type {(pattern: string, word: string, creator: string, created: number) => number} */
  const add = (pattern, word, creator, created) =>
    files.push({ path: pattern.replace("*", word), creator, created, lines: random.int(10, 600) }) - 1;
  const anyone = () => random.pick(authors).login;
  const anyDay = () => random.int(1, 2000);
  const groups = times(count / 10, () => ({
    founder: anyone(),
    shared: SHARED.map((pattern) => add(pattern, name(), anyone(), anyDay())),
  }));
  const features = times(count, () => {
    const group = random.pick(groups);
    const first = name();
    const names = Object.fromEntries(
      list("api web db docs").map((top, at) => [top, at && random.chance(0.75) ? name() : first]),
    );
    const own = ROLES.map((pattern) => {
      if (random.chance(0.15)) return -1;
      return add(pattern, names[pattern.split("/")[0]], random.chance(0.25) ? group.founder : anyone(), anyDay());
    });
    const slotted = [...own, ...group.shared];
    return {
      files: slotted,
      upkeep: slotted.map(() => (random.chance(0.15) ? 0.15 : 1)),
      demand: round(Math.exp(random.normal(0, 0.6)), 3),
      twin: -1,
    };
  });
  const telling = random.int(0, ROLES.length - 1);
  const eligible = features.filter((it) => it.files[telling] >= 0);
  const copied = random.sample(eligible, 2 * Math.floor(0.4 * eligible.length));
  for (const [at, feature] of copied.entries()) {
    const twin = copied[at ^ 1];
    feature.twin = features.indexOf(twin);
    files[feature.files[telling]].created = files[twin.files[telling]].created;
  }
  // Twins still have to agree in some roles, and on one branch nothing checks two of the roles before the commit.
  const mirrored = fewHigh(ROLES.length, 4, 0.6, 0);
  const unchecked = { branch: random.pick(BRANCHES), slots: fewHigh(slots, 2, 0.85, 0) };
  return { files, features, jobs, habits, authors, mirrored, unchecked };
}

/** @type {Required<Process<World>>["known"]} */
export function known({ files, ...rest }) {
  const sorted = files.map(({ path }) => path).sort();
  const rows = new Map(sorted.map((path, at) => [path, at]));
  const features = rest.features.map((it) => ({ ...it, files: it.files.map((at) => rows.get(files[at]?.path) ?? -1) }));
  return { ...rest, features, verbs: VERBS, twinSlip: TWIN_SLIP, strayRate: STRAYS / files.length };
}

/** @type {Process<World>["draw"]} */
export function draw({ files, features, jobs, habits, authors, mirrored, unchecked }, random, part) {
  const demands = features.map((feature) => feature.demand);
  const commits = [];
  while (commits.length < (part === "sample" ? 500 : 1500)) {
    const feature = features[random.weighted(demands)];
    const job = random.pick(jobs);
    const author = random.pick(authors);
    const branch = random.pick(BRANCHES);
    const paths = new Set();
    const forgotten = /** @type {string[]} */ ([]);
    let isAnchored = false;
    for (const [slot, touches] of job.touches.entries()) {
      const slip = (branch === unchecked.branch && unchecked.slots[slot]) || habits[author.habit][slot];
      const own = feature.files[slot];
      if (own >= 0 && random.chance(touches * feature.upkeep[slot])) {
        if (random.chance(slip)) forgotten.push(files[own].path);
        else paths.add(files[own].path);
        isAnchored ||= slot < ROLES.length && paths.has(files[own].path);
      }
      const copy = mirrored[slot] ? (features[feature.twin]?.files[slot] ?? -1) : -1;
      if (copy >= 0 && random.chance(touches * mirrored[slot])) {
        if (random.chance(TWIN_SLIP)) forgotten.push(files[copy].path);
        else paths.add(files[copy].path);
      }
    }
    if (!isAnchored || !forgotten.length) continue;
    for (let left = STRAYS; (left -= random.exponential(1)) > 0;) {
      const { path } = random.pick(files);
      if (!forgotten.includes(path)) paths.add(path);
    }
    const verb = VERBS[random.weighted(job.verbs)];
    commits.push({ author: author.login, verb, branch, paths: [...paths].sort(), forgotten: forgotten.sort() });
  }
  return { files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)), commits };
}
