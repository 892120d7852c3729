// People live in households, and each source bends some fields in a way of its own before any slip of the hand.
import { byLevel, list, times } from "../../kit/common.mjs";

export const title = "Merge duplicate customer records";

const SOURCES = list("app billing branch events helpdesk legacy loyalty partner shop");
const HABITS = list(
  "day-first names-swapped year-shift default-date office-phone old-postcode nickname initial day-early",
);
const [MISSING, SLIP, MOVED] = [0.2, 0.07, 0.15];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const words = random.words(60 + 60 + 250).map((word) => word[0].toUpperCase() + word.slice(1));
  const habits = random.shuffled(HABITS);
  const perSource = byLevel(level, [1, 2, 3, 3, 4]);
  const postcodes = random.sample(
    times(900, (at) => String(10000 + at * 97)),
    160,
  );
  const sources = random.sample(SOURCES, byLevel(level, [4, 5, 6, 7, 8])).map((name, at) => ({
    name,
    habits: times(perSource, (which) => habits[(at * 2 + which * 4) % habits.length]),
    years: random.pick([-28, -4, -1, 1, 4, 28]),
    defaultDate: `19${random.int(50, 99)}-0${random.int(1, 9)}-01`,
    officePhones: times(25, () => String(random.int(2000000, 9999999))),
  }));
  return {
    sources,
    givens: words.slice(0, 60),
    nicknames: words.slice(60, 120),
    families: words.slice(120),
    postcodes: postcodes.slice(0, 80),
    oldPostcodes: postcodes.slice(80),
    rates: { MISSING, SLIP, MOVED },
  };
}

/** @type {(world: World, random: Random, person: any, source: World["sources"][0]) => object} */
function write(world, random, person, source) {
  const has = (/** @type {string} */ habit) => source.habits.includes(habit);
  const home = random.chance(MOVED) ? person.formerHome : person.home;
  const date = new Date((person.born - Number(has("day-early"))) * 86400000).toISOString();
  let [year, month, day] = date.slice(0, 10).split("-");
  if (has("year-shift")) year = String(Number(year) + source.years);
  if (has("day-first") && Number(day) <= 12) [month, day] = [day, month];

  const spoil = (/** @type {string} */ text, /** @type {string} */ signs) => {
    if (!random.chance(SLIP)) return text;
    const at = random.int(1, text.length - 1);
    return text.slice(0, at) + random.pick(signs) + text.slice(at + 1);
  };
  let given = spoil((has("nickname") ? world.nicknames : world.givens)[person.given], "aeiouhy");
  if (has("initial")) given = given[0];
  let family = spoil(world.families[person.family], "aeiouhy");
  if (has("names-swapped")) [given, family] = [family, given];
  const born = has("default-date") && random.chance(0.4) ? source.defaultDate : `${year}-${month}-${day}`;
  const postcode = (has("old-postcode") ? world.oldPostcodes : world.postcodes)[home.area];
  const phone = has("office-phone") && random.chance(0.5) ? random.pick(source.officePhones) : home.phone;
  const orMissing = (/** @type {string} */ text, chance = MISSING) => (random.chance(chance) ? "" : text);
  return {
    source: source.name,
    given,
    family,
    born: orMissing(born),
    postcode: orMissing(postcode),
    phone: orMissing(spoil(phone, "0123456789"), 2 * MISSING),
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const home = () => ({ area: random.zipf(80, 0.6), phone: String(random.int(2000000, 9999999)) });
  const people = times(part === "sample" ? 300 : 700, () => {
    const shared = { family: random.zipf(250, 0.8), home: home(), formerHome: home() };
    return times(random.int(1, 3), () => ({ ...shared, given: random.zipf(60, 0.7), born: random.int(-7000, 12000) }));
  });
  // No source holds a person twice.
  const records = random
    .shuffled(people.flat())
    .flatMap((person, id) =>
      random.sample(world.sources, random.int(1, 3)).map((it) => ({ ...write(world, random, person, it), person: id })),
    );
  return { records: random.shuffled(records) };
}
