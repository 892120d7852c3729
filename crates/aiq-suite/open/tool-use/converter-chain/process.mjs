// Each file is in an unnamed dialect, which few tools read, and may have a defect that calls for an option. Producers
// share libraries, which changed dialect in some year. Defects come with the sender's habits, or with dense pages.
import { byLevel, list, times } from "../../kit/common.mjs";

export const title = "Choose the converters to try on each file";

const FORMATS = list("doc pdf rtf xls");
const OPTIONS = list("decrypt flatten lenient ocr recode repair");
/** The options of a tool, as bits, make this many commands. */
const VARIANTS = 8;
/** How often a tool fails on a file for no reason, whatever its options. */
const CRASH = 0.04;
/** How often a marker is one of the dialect's own. */
const TELLING = 0.3;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const tools = random.words(byLevel(level, [8, 10, 12, 13, 14]));
  const toolsOfFormat = FORMATS.map(() => random.sample(tools.keys(), 5));
  const commands = tools.flatMap((tool, place) => {
    const formats = FORMATS.filter((_, format) => toolsOfFormat[format].includes(place));
    const base = random.int(6, 14);
    const offered = random.sample(OPTIONS, 3).sort();
    const extras = offered.map(() => random.int(2, 6));
    return times(VARIANTS, (bits) => {
      const options = offered.filter((_, at) => bits & (1 << at));
      const cost = extras.reduce((total, extra, at) => total + (bits & (1 << at) ? extra : 0), base);
      return { name: [tool, ...options].join(" --"), tool, options, formats, cost };
    });
  });
  const markers = random.words(byLevel(level, [60, 100, 150, 180, 210])).map((word) => `/${word}`);
  const anOption = (/** @type {number} */ chance) => (random.chance(chance) ? 1 << random.int(0, 2) : 0);
  // For each defect and tool, the option that gets past it. The first defect stands for none.
  const cures = times(5, (defect) => tools.map(() => (defect ? anOption(0.85) : 0)));
  const dialects = times(byLevel(level, [20, 36, 56, 60, 64]), (place) => {
    const format = place % FORMATS.length;
    const readers = random.sample(toolsOfFormat[format], random.int(1, 3)).map((tool) => {
      const needed = anOption(0.5);
      return { tool, needed, harmful: anOption(0.6) & ~needed };
    });
    /** For each defect, the commands that work. */
    const working = cures.map((cure) =>
      readers.flatMap(({ tool, needed, harmful }, at) => {
        const required = needed | cure[tool];
        // The first reader always has a way, so that hardly any file is hopeless.
        const barred = at ? harmful : harmful & ~required;
        const variants = times(VARIANTS, (bits) => bits).filter((bits) => !(required & ~bits) && !(bits & barred));
        return variants.map((bits) => tool * VARIANTS + bits);
      }),
    );
    return { format: FORMATS[format], working, markers: random.sample(markers.keys(), 4) };
  });
  const libraries = times(byLevel(level, [8, 16, 28, 32, 36]), (place) => {
    const format = FORMATS[place % FORMATS.length];
    const possible = [...dialects.keys()].filter((at) => dialects[at].format === format);
    const [before, after, fallback] = random.shuffled(possible);
    return { format, possible, before, after, fallback, changed: random.int(2012, 2021) };
  });
  const producers = random.words(byLevel(level, [60, 110, 170, 210, 250]), 3).map((name) => ({
    name,
    library: random.int(0, libraries.length - 1),
  }));
  const senders = random.words(byLevel(level, [30, 50, 80, 100, 120])).map((name) => ({
    name,
    habit: random.int(0, 3),
  }));
  const dense = random.int(70, 110);
  return { commands, markers, dialects, libraries, producers, senders, dense, crash: CRASH, telling: TELLING };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({ ...world, commands: [] });

/** @type {Process<World>["draw"]} */
export function draw({ commands, markers, dialects, libraries, producers, senders, dense }, random, part) {
  const files = times(part === "sample" ? 350 : 1500, () => {
    const producer = producers[random.zipf(producers.length, 0.5)];
    const sender = senders[random.zipf(senders.length, 0.5)];
    const year = random.int(2008, 2024);
    const pages = Math.ceil(random.exponential(20) + 0.01);
    const kilobytes = Math.ceil(pages * Math.exp(random.normal(4, 0.8)));
    const { format, possible, before, after, fallback, changed } = libraries[producer.library];
    const choices = [year < changed ? before : after, fallback, random.pick(possible)];
    const dialect = dialects[choices[random.weighted([0.85, 0.12, 0.03])]];
    const usual = kilobytes > dense * pages ? 4 : sender.habit;
    const defect = random.chance(0.85) ? usual : random.int(0, 4);
    const found = times(3, () =>
      random.chance(TELLING) ? markers[random.pick(dialect.markers)] : random.pick(markers),
    );
    const works = new Array(commands.length).fill(0);
    const crashes = times(commands.length / VARIANTS, () => random.chance(CRASH));
    for (const at of dialect.working[defect]) if (!crashes[Math.floor(at / VARIANTS)]) works[at] = 1;
    return {
      format,
      producer: producer.name,
      year,
      sender: sender.name,
      kilobytes,
      pages,
      markers: found,
      works: works.join(""),
    };
  });
  return { commands, files };
}
