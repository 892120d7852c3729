// A page is about one action on one system. Readers have their own names for both, and quote errors and symptoms.
import { byLevel, list, SERVICES, sum, times } from "../../kit/common.mjs";
import { Random } from "../../kit/random.mjs";

export const title = "Write a one-page index for a handbook";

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
const FILLERS = list(
  "again anyone asap help how keeps morning need now please prod quick staging still today urgent why",
);
const ROOM = 200;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ words: string[], page: string }} Question */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const names = random.words(400);
  const name = () => names.pop() ?? "";
  const systems = random.sample(SERVICES, byLevel(level, [10, 14, 18, 22, 26])).map((official) => ({
    names: [official, name()],
    liking: [random.real(0.1, 1), random.real(0.1, 1)],
    demand: Math.exp(random.normal(0, 0.5)),
  }));
  const actions = ACTIONS.map((names) => ({ names, liking: random.shuffled([1, 0.25, 0.1]) }));
  const topics = systems.flatMap((system) => random.sample(actions, 4).map((action) => ({ system, action })));
  const pages = random.shuffled(topics).map((topic, at) => ({
    ...topic,
    id: `p${at + 1}`,
    error: `e${random.int(100, 999)}`,
    quoted: random.chance(0.4) ? random.real(0.3, 0.7) : 0.03,
    symptom: name(),
    demand: topic.system.demand * Math.exp(random.normal(0, 0.8)),
  }));
  // A symptom belongs to several pages, and some pages have been replaced by another, which readers end up on.
  for (const page of pages) page.symptom = random.pick(pages.slice(0, pages.length >> 1)).symptom;
  const replaced = Object.fromEntries(
    random.sample(pages, pages.length >> 2).map((it) => [it.id, random.pick(pages).id]),
  );
  return { pages, replaced, seed: random.hex(32) };
}

/** @type {(world: World, random: Random, count: number) => Question[]} */
function ask({ pages, replaced }, random, count) {
  const demands = pages.map((page) => page.demand);
  return times(count, () => {
    const { system, action, ...page } = pages[random.weighted(demands)];
    const words = [
      random.chance(0.9) && system.names[random.weighted(system.liking)],
      random.chance(0.75) && action.names[random.weighted(action.liking)],
      random.chance(page.quoted) && page.error,
      random.chance(0.4) && page.symptom,
      random.pick(FILLERS),
      random.pick(FILLERS),
    ];
    return { words: [...new Set(words.filter((word) => word !== false))], page: replaced[page.id] ?? page.id };
  });
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const pages = world.pages.map(({ id, system, action, error }) => ({
    id,
    title: `${action.names[0]} ${system.names[0]}`,
    error,
  }));
  const questions = ask(world, random, part === "sample" ? 1200 : 5000);
  return { pages, questions: questions.map(({ words, page }) => ({ text: random.shuffled(words).join(" "), page })) };
}

/**
 * Adds one line after another: the one that answers the most open questions for its room, less `caution` for each that
 * it leads astray. Caution wanes as the page fills, since ever fewer of those would be answered later.
 * @type {(questions: Question[], caution: number) => string}
 */
function index(questions, caution) {
  /** @type {Map<string, { cost: number, open: number, byPage: Map<string, number>, asked: number[] }>} */
  const entries = new Map();
  const fitting = questions.map(({ words, page }, at) => {
    const telling = words.filter((word) => !FILLERS.includes(word)).sort();
    const keys = telling.flatMap((word, first) => [word, ...telling.slice(first + 1).map((it) => `${word} ${it}`)]);
    return keys.map((key) => {
      const asked = /** @type {number[]} */ ([]);
      const entry = entries.get(key) ?? { cost: key.includes(" ") ? 3 : 2, open: 0, byPage: new Map(), asked };
      entries.set(key, entry);
      entry.open++;
      entry.byPage.set(page, (entry.byPage.get(page) ?? 0) + 1);
      entry.asked.push(at);
      return entry;
    });
  });
  let text = "";
  for (let left = ROOM; left >= 2;) {
    let best;
    for (const [key, entry] of entries) {
      for (const [page, right] of entry.cost <= left ? entry.byPage : []) {
        const worth = (right - ((caution * left) / ROOM) * (entry.open - right)) / entry.cost;
        if (worth > (best?.worth ?? 0)) best = { worth, key, entry, page };
      }
    }
    if (!best) break;
    text += `${best.key}: ${best.page}\n`;
    left -= best.entry.cost;
    for (const at of best.entry.asked) {
      for (const entry of fitting[at].splice(0)) {
        entry.open--;
        entry.byPage.set(questions[at].page, (entry.byPage.get(questions[at].page) ?? 0) - 1);
      }
    }
  }
  return text;
}

/** @type {Required<Process<World>>["texts"]} */
export function texts(world, { pages, questions }, effort) {
  const demand = (/** @type {string} */ id) => sum(questions.map(({ page }) => Number(page === id)));
  const byDemand = pages.map((page) => ({ ...page, demand: demand(page.id) })).sort((a, b) => b.demand - a.demand);
  const byTitle = (/** @type {any[]} */ listed) => listed.map(({ title, id }) => `${title}: ${id}\n`).join("");
  const bySystem = new Map(byDemand.toReversed().map(({ title, id }) => [title.split(" ")[1], id]));
  const systemLines = [...bySystem].map(([system, id]) => `${system}: ${id}\n`).join("");
  return {
    start: byTitle(pages.slice(0, ROOM / 4)),
    textbook: byTitle(byDemand.slice(0, (ROOM - 2 * bySystem.size) / 3)) + systemLines,
    reference: index(ask(world, new Random(world.seed), 6000 * effort), 2.5),
  };
}
