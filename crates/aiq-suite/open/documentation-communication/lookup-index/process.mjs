// A page is about one action on one system. Readers have their own names for both. Systems come in unlabelled types,
// which set what readers want of them, and for some actions readers end up on the page of the type's shared platform.
import { byLevel, list, SERVICES, sum, times } from "../../kit/common.mjs";

export const title = "Write a two-page index for a handbook";

const ACTIONS = [
  "restart bounce reboot",
  "restore recover undelete",
  "resize grow enlarge",
  "upgrade update bump",
  "revert rollback undo",
  "authorise permit allow",
  "migrate move relocate",
  "monitor watch graph",
].map(list);
const ROOM = 600;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ lines: string[], words: number, worth: number }} Choice */

const shares = (/** @type {number[]} */ weights) => weights.map((weight) => weight / sum(weights));
const pageOf = (/** @type {number} */ system, /** @type {number} */ action) => system * ACTIONS.length + action;

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [70, 110, 150, 170, 190]);
  const officials = random.sample(
    SERVICES.flatMap((service) => list("api cache db queue").map((part) => `${service}-${part}`)),
    count,
  );
  const nicknames = random.words(count);
  const ids = random.shuffled(times(count * ACTIONS.length, (at) => `p${at + 1}`));
  const types = times(byLevel(level, [3, 5, 8, 10, 12]), () => ({
    wants: random.shuffled([1, 0.6, 0.35, 0.1, 0.05, 0.03, 0.02, 0.02]),
    platform: random.int(0, count - 1),
    shared: ACTIONS.map(() => random.chance(0.35)),
  }));
  const systems = officials.map((official, at) => {
    const type = random.pick(types);
    const familiar = random.pick([0.03, 0.5, 0.95]);
    return {
      names: [official, nicknames[at]],
      liking: [1 - familiar, familiar],
      demand: Math.exp(random.normal(0, 0.6)),
      wants: shares(type.wants.map((want) => want * Math.exp(random.normal(0, 0.4)))),
      pages: ACTIONS.map((_, action) => ids[pageOf(type.shared[action] ? type.platform : at, action)]),
    };
  });
  return { ids, systems, liking: ACTIONS.map(() => random.shuffled([0.5, 0.3, 0.2])) };
}

/** @type {Process<World>["draw"]} */
export function draw({ ids, systems, liking }, random, part) {
  const pages = systems.flatMap(({ names }, system) =>
    ACTIONS.map(([name], action) => ({ id: ids[pageOf(system, action)], title: `${name} ${names[0]}` })),
  );
  const demands = systems.map((system) => system.demand);
  const questions = times(part === "sample" ? 1000 : 5000, () => {
    const system = systems[random.weighted(demands)];
    const action = random.weighted(system.wants);
    return {
      action: ACTIONS[action][random.weighted(liking[action])],
      system: system.names[random.weighted(system.liking)],
      page: system.pages[action],
    };
  });
  return { pages: pages.sort((a, b) => (a.title < b.title ? -1 : 1)), questions };
}

/**
 * The sensible ways to list a system: under one name or both, with its most wanted page and the next few.
 * @type {(system: World["systems"][0]) => Choice[]}
 */
function choices({ names, liking, demand, wants, pages }) {
  const [name, other] = liking[0] > liking[1] ? names : names.toReversed();
  const order = [...wants.keys()].sort((a, b) => wants[b] - wants[a]);
  return times(5, (last) => order.slice(0, last + 1)).flatMap((actions) => {
    const lines = actions.map((it, rank) => `${rank ? `${ACTIONS[it][0]} ` : ""}${name}: ${pages[it]}`);
    const worth = demand * sum(actions.map((action) => wants[action]));
    return [
      { lines, words: 3 * lines.length - 1, worth: worth * Math.max(...liking) },
      { lines: [`${other} = ${name}`, ...lines], words: 3 * lines.length + 1, worth },
    ];
  });
}

/**
 * Lists every action's other names, and shares the rest of the room among the systems by dynamic programming.
 * @param {World} world
 */
function bestIndex({ systems }) {
  const meanings = ACTIONS.flatMap(([name, ...others]) => others.map((other) => `${other} = ${name}`));
  /** @typedef {{ worth: number, lines: string[], rest?: Plan }} Plan */
  let plans = /** @type {Plan[]} */ (times(ROOM - 2 * meanings.length + 1, () => ({ worth: 0, lines: meanings })));
  for (const options of systems.map(choices)) {
    plans = plans.map((best, room, before) => {
      for (const { lines, words, worth } of options) {
        const rest = room >= words ? before[room - words] : null;
        if (rest && rest.worth + worth > best.worth) best = { worth: rest.worth + worth, lines, rest };
      }
      return best;
    });
  }
  const lines = [];
  for (let plan = plans.at(-1); plan; plan = plan.rest) lines.unshift(...plan.lines);
  return lines.join("\n") + "\n";
}

/** @type {Required<Process<World>>["texts"]} */
export function texts(world, { pages, questions }) {
  const counts = new Map();
  for (const { action, system, page } of questions) {
    const line = `${action} ${system}: ${page}\n`;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const mostAsked = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  const firstTitles = pages.slice(0, ROOM / 3).map(({ title, id }) => `${title}: ${id}\n`);
  return { start: firstTitles.join(""), textbook: mostAsked.slice(0, ROOM / 3).join(""), reference: bestIndex(world) };
}
