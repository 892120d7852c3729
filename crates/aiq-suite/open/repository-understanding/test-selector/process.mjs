// Imports explain some failures. The rest pass through events and tables, or depend on the kind of edit and of test.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Pick the tests that a change will break";

const KINDS = list("body constant format rename signature");
const STYLES = list("contract integration snapshot unit");
const LAYERS = list("api jobs model store util");
/** How an edit can reach a test's subject. */
const PATHS = list("itself import second-import event table");

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const areas = random.sample(SERVICES, byLevel(level, [8, 11, 14, 17, 20]));
  const paths = random.shuffled(areas.flatMap((area) => LAYERS.map((layer) => `${area}/${layer}.js`)));
  const topics = random.words(areas.length * 2);
  const tables = random.words(areas.length * 2).map((word) => `${word}_rows`);
  const modules = paths.map((path, at) => ({
    path,
    imports: random.sample(paths.slice(0, at), random.int(1, 3)),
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
    return Object.fromEntries(names.map((name) => [name, chosen.includes(name) ? 1 : 0.08]));
  };
  const ways = PATHS.map((name, at) => ({
    name,
    strength: [0.5, 0.6, 0.35, 0.9, 0.9][at],
    byKind: mostlyLow(KINDS, 2),
    byStyle: mostlyLow(STYLES, 2),
    // An edit below this size hardly ever travels this way.
    fromLines: random.pick([0, 0, 10, 25]),
  }));
  // The tests of one layer have its imports mocked, and some declared topics and tables are no longer in use.
  const mockedLayer = random.pick(LAYERS);
  const unused = [...random.sample(topics, areas.length >> 1), ...random.sample(tables, areas.length >> 1)];
  const authors = random.words(8).map((name) => ({ name, runsFirst: random.chance(0.6) ? random.pick(STYLES) : "" }));

  const byPath = new Map(modules.map((module) => [module.path, module]));
  const meet = (/** @type {string[]} */ a, /** @type {string[]} */ b) =>
    a.some((it) => b.includes(it) && !unused.includes(it));
  /** For each module, the tests that it reaches, as pairs of a test's place and a way's. */
  const reach = modules.map((edited) =>
    tests.flatMap((test, at) => {
      const subject = modules[at >> 1];
      const imports = subject.path.endsWith(`/${mockedLayer}.js`) ? [] : subject.imports;
      const isOpen = [
        subject === edited,
        imports.includes(edited.path),
        imports.some((path) => byPath.get(path)?.imports.includes(edited.path)),
        meet(edited.emits, subject.handles),
        meet(edited.writes, subject.reads),
      ];
      return isOpen.flatMap((open, way) => (open ? [[at, way]] : []));
    }),
  );
  const fragility = tests.map(() => round(random.real(0.6, 1)));
  return { modules, tests, ways, authors, reach, fragility };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ ways, authors, reach, fragility }) => ({ ways, authors, reach, fragility });

/** @type {Process<World>["draw"]} */
export function draw({ modules, tests, ways, authors, reach, fragility }, random, part) {
  const changes = times(part === "sample" ? 700 : 1500, () => {
    const author = random.pick(authors);
    const failed = new Set();
    const edits = [...new Set(times(random.int(1, 3), () => random.int(0, modules.length - 1)))].map((at) => {
      const kind = random.pick(KINDS);
      const lines = Math.ceil(random.exponential(35));
      for (const [test, which] of reach[at]) {
        const way = ways[which];
        const { name, style } = tests[test];
        const chance = way.strength * way.byKind[kind] * way.byStyle[style] * fragility[test];
        const isDamped = lines < way.fromLines || style === author.runsFirst;
        if (random.chance(isDamped ? chance / 10 : chance)) failed.add(name);
      }
      return [modules[at].path, kind, lines];
    });
    return { author: author.name, edits, failed: [...failed].sort() };
  });
  return { modules, tests, changes };
}
