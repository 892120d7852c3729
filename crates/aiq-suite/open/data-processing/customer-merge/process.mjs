// People live in households. Each branch runs one of a few unlabelled systems, and each system bends some fields.
import { byLevel, PLACES, times } from "../../kit/common.mjs";

export const title = "Merge duplicate customer records";

const AREAS = 200;
const DAY = 86_400_000;
const MOVED = 0.12;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ area: number, phone: string }} Home */
/** @typedef {{ given: number, born: number, home: Home, formerHome: Home }} Person */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const givens = byLevel(level, [200, 450, 800, 900, 1000]);
  const words = random.words(2 * givens).map((word) => word[0].toUpperCase() + word.slice(1));
  const postcodes = random.shuffled(times(900, (at) => String(10000 + at * 97)));
  const systems = times(byLevel(level, [4, 6, 9, 11, 13]), (at) => ({
    naming: at % 2,
    postcoding: (at >> 1) % 2,
    isDayFirst: random.chance(0.4),
    years: random.chance(0.5) ? random.pick([-28, -4, 4, 28]) : 0,
    days: random.chance(0.4) ? random.pick([-1, 1]) : 0,
    // It stores a default in place of an unknown date.
    defaultDate: random.chance(0.4) ? `19${random.int(55, 95)}-0${random.int(1, 9)}-01` : "",
    // It masks each digit of a phone number by a table of its own.
    digits: random.chance(0.9) ? random.shuffled("0123456789").join("") : "0123456789",
  }));
  const names = PLACES.flatMap((place) => times(12, (at) => `${place}-${at + 1}`));
  const branches = random.sample(names, byLevel(level, [40, 150, 360, 420, 480]));
  return {
    systems,
    systemOf: Object.fromEntries(branches.map((branch, at) => [branch, at % systems.length])),
    // Each name has a formal and a familiar form, and each area an old and a new postcode.
    givens: [words.slice(0, givens), words.slice(givens)],
    postcodes: [postcodes.slice(0, AREAS), postcodes.slice(AREAS, 2 * AREAS)],
    moved: MOVED,
  };
}

/** @type {(world: World, random: Random, person: Person, branch: string) => object} */
function write(world, random, person, branch) {
  const system = world.systems[world.systemOf[branch]];
  const home = random.chance(MOVED) ? person.formerHome : person.home;
  let [year, month, day] = new Date((person.born + system.days) * DAY).toISOString().slice(0, 10).split("-");
  year = String(Number(year) + system.years);
  if (system.isDayFirst && Number(day) <= 12) [month, day] = [day, month];
  const given = world.givens[system.naming][person.given];
  return {
    branch,
    given: random.chance(0.1) ? given[0] : given,
    born: random.chance(0.6) ? system.defaultDate : `${year}-${month}-${day}`,
    postcode: random.chance(0.2) ? "" : world.postcodes[system.postcoding][home.area],
    phone: random.chance(0.5) ? "" : home.phone.replace(/./g, (digit) => system.digits[Number(digit)]),
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const branches = Object.keys(world.systemOf);
  const home = () => ({ area: random.zipf(AREAS, 0.5), phone: String(random.int(100000, 999999)) });
  const household = () => {
    const homes = { home: home(), formerHome: home() };
    const given = () => random.zipf(world.givens[0].length, 0.5);
    return times(random.int(1, 3), () => ({ ...homes, given: given(), born: random.int(-7000, 12000) }));
  };
  const families = times(part === "sample" ? 60 : 275, () => {
    const people = random.shuffled(times(4, household).flat());
    const records = people.flatMap((person, id) =>
      times(random.int(1, 3), () => {
        const branch = branches[random.zipf(branches.length, 0.6)];
        return { ...write(world, random, person, branch), person: id };
      }),
    );
    return random.shuffled(records);
  });
  return { families };
}
