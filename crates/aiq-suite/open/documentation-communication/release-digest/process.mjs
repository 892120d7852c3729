// Terms belong to workflows, which cut across the product's areas, and each reader has a few workflows. Which kinds of
// change send a reader to the manual depends on one field of their account, and some authors' changes never surprise.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Choose each reader's release notes";

const KINDS = list("default deprecation feature fix removal rename");
const OPTIONS = list(`
  batch cache codec cursor depth expiry filter format header hook index label limit locale mode order path policy prefix
  proxy quota region retry schema scope sync timeout token trace window`);
const FIELDS = Object.entries({
  plan: list("starter team enterprise"),
  hosting: list("cloud dedicated self"),
  region: list("americas asia europe"),
});

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const areas = random.sample(SERVICES, byLevel(level, [8, 10, 12, 14, 16]));
  const workflows = times(byLevel(level, [8, 10, 12, 13, 14]), (at) => at);
  const terms = areas.flatMap((area) =>
    random.sample(OPTIONS, 20).map((option) => ({
      name: `${area}.${option}`,
      area,
      workflow: random.pick(workflows),
      obscurity: round(random.real(0.5, 1)),
    })),
  );
  const [habitField, habitValues] = random.pick(FIELDS);
  const habits = habitValues.map(() => {
    const minded = random.sample(KINDS, 3);
    return Object.fromEntries(KINDS.map((kind) => [kind, minded.includes(kind) ? 1 : 0.15]));
  });
  const readers = times(byLevel(level, [80, 110, 140, 160, 180]), (at) => {
    const fields = Object.fromEntries(FIELDS.map(([field, values]) => [field, random.pick(values)]));
    return {
      account: { id: `r${at + 1}`, ...fields, follow: random.sample(areas, 3) },
      workflows: random.sample(workflows, random.int(2, 3)),
      habit: habitValues.indexOf(fields[habitField]),
    };
  });
  const authors = random.words(30).map((name) => ({ name, surprise: random.chance(0.3) ? 0.25 : 1 }));
  return { areas, terms, readers, habits, authors, rates: { inWorkflow: 1, outside: 0.04, unfollowed: 0.45 } };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({
  ...world,
  readers: world.readers.map(({ account: { id, follow }, ...tastes }) => ({ account: { id, follow }, ...tastes })),
});

/** @type {Process<World>["draw"]} */
export function draw({ areas, terms, readers, habits, authors, rates }, random, part) {
  const byArea = areas.map((area) => terms.filter((term) => term.area === area));
  const releases = times(part === "sample" ? 56 : 110, () => {
    // A piece of work touches up to three terms, in one change or in two that overlap.
    const made = random.sample(byArea, 8).flatMap((inArea) => {
      const touched = random.sample(inArea, 6);
      return [touched.slice(0, 3), touched.slice(3)].flatMap((piece) =>
        times(random.chance(0.3) ? 2 : 1, () => ({
          kind: random.pick(KINDS),
          author: random.pick(authors),
          touches: random.sample(piece, random.int(1, 3)),
        })),
      );
    });
    const changes = random.shuffled(made).map(({ kind, author, touches }, at) => {
      const short = random.int(6, 12);
      const full = short + (touches.length - 1) * random.int(3, 7);
      return { id: at + 1, kind, author: author.name, terms: touches.map(({ name }) => name), short, full };
    });
    const lookups = random.sample(readers, 12).map(({ account, workflows, habit }) => {
      const wanted = new Set();
      for (const { kind, author, touches } of made) {
        for (const { name, area, workflow, obscurity } of touches) {
          const use = workflows.includes(workflow) ? rates.inWorkflow : rates.outside;
          const interest = account.follow.includes(area) ? 1 : rates.unfollowed;
          if (random.chance(use * interest * obscurity * habits[habit][kind] * author.surprise)) wanted.add(name);
        }
      }
      return [account.id, [...wanted].sort()];
    });
    return { changes, lookups: Object.fromEntries(lookups) };
  });
  return {
    readers: readers.map(({ account }) => account),
    terms: terms.map(({ name, area }) => ({ name, area })),
    releases,
  };
}
