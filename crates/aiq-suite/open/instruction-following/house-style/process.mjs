// Features fall into unlabelled families, which settle their verbs and, with the desk that edits an area, their
// capitals. Some areas changed desks. A compound joins by the classes of both halves, and long strings lose "the".
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Edit interface strings into the house style";

const VERBS = list(`
  delete/remove/erase create/add/make edit/change/modify show/display/reveal stop/halt/suspend start/launch/run
  find/locate/fetch copy/clone/duplicate check/verify/validate choose/pick/select save/store/keep`);
const MODIFIERS = list(`
  access app asset batch build cache chat cloud code cost data desk draft edge event field file flow font form help home
  host job key link log mail map media name news note page play price query rule side site task team test text time tool
  user web work zone`);
const HEADS = list(`
  bank bar base bench bin board book box card case chain chart deck dock feed folder frame grid group guide hub index
  kit lane layer line list menu pack pad pane path pool queue rack rail room set sheet shelf slot space stack stream
  strip tab table track tray tree`);
const PREPOSITIONS = list("in on under");
const JOINS = [" ", "-", ""];
const NUMBERS = list("zero one two three four five six seven eight nine ten eleven twelve");
const UNITS = [list("seconds secs s"), list("minutes mins min"), list("hours hrs h")];
const SURFACES = list("banner dialog hint notification toast tooltip");
const PLATFORMS = list("desktop phone tablet watch web");
const FRAMES = [
  "ACTION PLACE",
  "you can now ACTION PLACE",
  "could not ACTION PLACE",
  "ask an owner to ACTION PLACE",
  "we will ACTION PLACE after MEASURE",
  "it takes MEASURE to ACTION",
  "to ACTION, wait MEASURE",
  "upgrade to ACTION",
];
const RELEASES = 40;
const DESKS = 4;

/** @typedef {ReturnType<typeof world>} World */

/** @type {<T>(names: string[], make: (name: string) => T) => Record<string, T>} */
const each = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));
const capital = (/** @type {string} */ text) => text[0].toUpperCase() + text.slice(1);

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const familyCount = byLevel(level, [4, 5, 6, 7, 8]);
  const classCount = byLevel(level, [3, 4, 5, 5, 6]);
  const featureCount = byLevel(level, [200, 360, 520, 620, 720]);
  const features = random.words(featureCount, 3).map((word) => word.replace(/[sx]$/, "n"));
  /** @type {<T>(options: T[], count: number) => T[]} */
  const evenly = (options, count) => {
    const order = random.shuffled(options);
    return random.shuffled(times(count, (at) => order[at % order.length]));
  };
  const synonyms = random.shuffled(VERBS).map((set) => random.shuffled(set.split("/")));
  const guide = {
    terms: Object.fromEntries(synonyms.slice(0, 3).flatMap(([use, ...avoid]) => avoid.map((word) => [word, use]))),
    units: Object.fromEntries(UNITS.flatMap((names) => names.map((name) => [name, names[2]]))),
    unit_gap: random.pick(["", " "]),
    spell_below: random.pick([5, 10, 11, 13]),
    stop_on: random.sample(SURFACES, 3).sort(),
  };
  const tight = random.sample(PLATFORMS, 2);
  return {
    guide,
    verbs: synonyms.map((words, at) => ({ words, byFamily: evenly(at < 3 ? [words[0]] : words, familyCount) })),
    families: each(features, () => random.int(0, familyCount - 1)),
    capitals: times(familyCount, (family) => evenly([family % 2 === 0, family % 2 === 0, true, false], DESKS)),
    areas: each(random.sample(SERVICES, byLevel(level, [12, 20, 28, 36, 44])), () => {
      const [before, after] = random.shuffled(times(DESKS, (desk) => desk));
      return { before, after, movedAt: random.chance(0.4) ? random.int(12, 28) : RELEASES + 1 };
    }),
    modifiers: each(random.shuffled(MODIFIERS), () => random.int(0, classCount - 1)),
    heads: each(random.shuffled(HEADS), () => random.int(0, classCount - 1)),
    joins: times(classCount, () => evenly([" ", ...JOINS], classCount)),
    prepositions: evenly(PREPOSITIONS, classCount),
    room: each(PLATFORMS, (platform) => (tight.includes(platform) ? random.int(42, 54) : 200)),
    authors: random.words(20),
  };
}

/**
 * Each part of a string, as its author writes it and as the editor leaves it.
 * @type {(world: World, random: Random, feature: string, desk: number) => Record<string, string[]>}
 */
function parts({ guide, verbs, families, capitals, modifiers, heads, joins, prepositions }, random, feature, desk) {
  const verb = random.pick(verbs);
  const family = families[feature];
  const count = random.chance(0.4) ? random.int(2, 12) : 0;
  const noun = count ? `${feature}s` : feature;
  const written = (/** @type {boolean} */ asWord) => (count ? (asWord ? NUMBERS[count] : count) : "the");

  const modifier = random.pick(MODIFIERS);
  const head = random.pick(HEADS);
  const join = joins[modifiers[modifier]][heads[head]];
  const qualified = random.chance(0.2) ? random.pick([" settings", " view"]) : "";
  // Now and then an editor lets the author's compound stand.
  const drafted = random.pick(JOINS);
  const edited = random.chance(0.04) ? drafted : qualified && join ? "-" : join;

  const amount = random.int(2, 45);
  const unit = random.pick(random.pick(UNITS));
  return {
    ACTION: [
      `${random.pick(verb.words)} ${written(random.chance(0.5))} ${random.chance(0.5) ? capital(noun) : noun}`,
      `${verb.byFamily[family]} ${written(count < guide.spell_below)} ${capitals[family][desk] ? capital(noun) : noun}`,
    ],
    PLACE: [
      `${random.pick(PREPOSITIONS)} the ${modifier}${drafted}${head}${qualified}`,
      `${prepositions[heads[head]]} the ${modifier}${edited}${head}${qualified}`,
    ],
    MEASURE: [`${amount} ${unit}`, amount + guide.unit_gap + guide.units[unit]],
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const { guide, authors, room } = world;
  const features = Object.keys(world.families);
  const areas = Object.keys(world.areas);
  const strings = times(part === "sample" ? 800 : 3000, () => {
    const [area, surface, platform, author] = [areas, SURFACES, PLATFORMS, authors].map((all) => random.pick(all));
    const release = random.int(1, RELEASES);
    const { before, after, movedAt } = world.areas[area];
    const feature = features[random.zipf(features.length, 0.4)];
    const filled = parts(world, random, feature, release < movedAt ? before : after);
    const frame = random.pick(FRAMES);
    const [draft, edited] = [0, 1].map((side) => frame.replace(/[A-Z]+/g, (slot) => filled[slot][side]));
    const fitted = edited.length > room[platform] ? edited.replaceAll(" the ", " ") : edited;
    const final = capital(fitted) + (guide.stop_on.includes(surface) ? "." : "");
    return { area, surface, platform, release, author, draft: draft + random.pick(["", "."]), final };
  });
  return { guide: [guide], strings };
}
