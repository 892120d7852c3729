// About half of the declared dependencies carry failures, and others pass through shared resources that nothing
// declares. Which way an edit travels depends on its kind and size, and on the style of the test.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Pick the tests that a change will break";

const KINDS = list("body constant rename signature");
const STYLES = list("contract integration snapshot unit");
const LAYERS = list("api jobs model store util");
/** How an edit can reach a test's subject, and how often it then breaks the test at most. */
const WAYS = { itself: 0.4, import: 0.7, event: 0.8, table: 0.8, resource: 0.55 };

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const areas = random.sample(SERVICES, byLevel(level, [14, 26, 40, 44, 48]));
  const paths = random.shuffled(areas.flatMap((area) => LAYERS.map((layer) => `${area}/${layer}.js`)));
  const topics = random.words(areas.length * 2);
  const tables = random.words(areas.length * 2).map((word) => `${word}_rows`);
  const modules = paths.map((path) => ({
    path,
    imports: random.sample(paths, random.int(1, 4)).filter((other) => other !== path),
    emits: random.sample(topics, random.int(0, 2)),
    handles: random.sample(topics, random.int(0, 2)),
    writes: random.sample(tables, random.int(0, 2)),
    reads: random.sample(tables, random.int(0, 2)),
  }));
  const tests = modules.flatMap(({ path }) =>
    random.sample(STYLES, 2).map((style) => ({
      name: path.replace(".js", `.${style}`),
      subject: path,
      style,
      seconds: random.int(6, 24),
    })),
  );
  const mostlyLow = (/** @type {string[]} */ names, /** @type {number} */ high) => {
    const chosen = random.sample(names, high);
    return Object.fromEntries(names.map((name) => [name, chosen.includes(name) ? 1 : 0.1]));
  };
  const ways = Object.values(WAYS).map((strength) => ({
    strength,
    byKind: mostlyLow(KINDS, 2),
    byStyle: mostlyLow(STYLES, 3),
    // An edit below this size hardly ever travels this way.
    fromLines: random.pick([0, 0, 10, 20]),
  }));
  // Some authors run one style of test before they push.
  const authors = random.words(30).map((name) => ({ name, runsFirst: random.chance(0.6) ? random.pick(STYLES) : "" }));
  const used = new Set([...topics, ...tables].filter(() => random.chance(0.55)));
  const calls = modules.map((module) => module.imports.filter(() => random.chance(0.5)));
  const resourceOfModule = modules.map(() => random.int(0, areas.length));
  const resourceOfTest = tests.map(() => random.int(0, 2 * areas.length));

  const meet = (/** @type {string[]} */ a, /** @type {string[]} */ b) => a.some((it) => b.includes(it) && used.has(it));
  /** For each module, the tests that it reaches, as pairs of a test's place and a way's. */
  const reach = modules.map((edited, from) => {
    const pairs = /** @type {number[][]} */ ([]);
    modules.forEach((subject, to) => {
      if (from === to) pairs.push([2 * to, 0], [2 * to + 1, 0]);
      if (calls[to].includes(edited.path)) pairs.push([2 * to, 1], [2 * to + 1, 1]);
      if (meet(edited.emits, subject.handles)) pairs.push([2 * to, 2], [2 * to + 1, 2]);
      if (meet(edited.writes, subject.reads)) pairs.push([2 * to, 3], [2 * to + 1, 3]);
    });
    resourceOfTest.forEach((resource, test) => resource === resourceOfModule[from] && pairs.push([test, 4]));
    return pairs;
  });
  return { modules, tests, ways, authors, reach };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ ways, authors, reach }) => ({ ways, authors, reach });

/** @type {Process<World>["draw"]} */
export function draw({ modules, tests, ways, authors, reach }, random, part) {
  const changes = times(part === "sample" ? 360 : 1500, () => {
    const author = random.pick(authors);
    const failed = new Set();
    const edits = [...new Set(times(random.int(1, 3), () => random.zipf(modules.length, 0.4)))].map((at) => {
      const kind = random.pick(KINDS);
      const lines = Math.ceil(random.exponential(35));
      for (const [test, which] of reach[at]) {
        const way = ways[which];
        const { name, style } = tests[test];
        const chance = way.strength * way.byKind[kind] * way.byStyle[style];
        const isDamped = lines < way.fromLines || style === author.runsFirst;
        if (random.chance(isDamped ? chance / 10 : chance)) failed.add(name);
      }
      return [modules[at].path, kind, lines];
    });
    return { author: author.name, edits, failed: [...failed].sort() };
  });
  return { modules, tests, changes };
}
