// Teams own features, not folders. A feature shows in file names, and is launched, retired or handed over as a whole.
import { byLevel, list, SERVICES, sum, times } from "../../kit/common.mjs";

export const title = "Write an owners file that names the real reviewers";

const TEAMS = list("@core @data @edge @growth @identity @infra @insights @mobile @money @partners @trust @web");
const ROOTS = list("apps jobs libs services tools");
const ROLES = list("client.ts config.yaml handler.ts model.ts query.sql schema.proto test.ts view.tsx");
const MOST_LINES = 120;
const TODAY = 360;
/** The chance that the author's own team reviews a small change, and any other. */
const IN_HOUSE = { small: 0.75, large: 0.1 };
const MEAN_CHANGE = 40;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ path: string, worths: number[] }} Tally How many reviews of a file each team does. */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [60, 80, 100, 120, 140]);
  const words = random.words(count * 5);
  const people = random.words(TEAMS.length * 4).map((login, at) => ({ login, team: TEAMS[at >> 2] }));
  const reorganisations = [random.int(150, 220), random.int(240, 290), random.int(305, 335)];
  const features = times(count, () => {
    const [before, after] = random.sample(TEAMS, 2);
    const life = random.weighted([5, 2, 2]);
    return {
      words: words.splice(0, 3),
      before,
      after,
      handedOver: random.chance(0.5) ? random.pick(reorganisations) : 0,
      launched: life === 1 ? random.int(200, 330) : 0,
      retired: life === 2 ? random.int(200, 330) : 2 * TODAY,
      demand: Math.exp(random.normal(0, 0.4)),
      // Whoever owns it, one other team keeps sending changes.
      customer: random.pick(TEAMS),
    };
  });
  const churn = ROLES.map(() => Math.exp(random.normal(0, 0.6)));
  // In each top folder, one team insists on seeing every file of one role.
  const guards = ROOTS.map(() => ({ role: random.pick(ROLES), team: random.pick(TEAMS) }));
  const files = ROOTS.flatMap((root, top) =>
    random.sample(SERVICES, count / 10).flatMap((area) => {
      const usual = random.pick(features);
      return words.splice(0, random.int(2, 4)).flatMap((folder) => {
        const main = random.chance(0.25) ? usual : random.pick(features);
        return times(random.int(5, 11), () => {
          const feature = random.chance(0.7) ? main : random.pick(features);
          const role = random.int(0, ROLES.length - 1);
          const size = random.normal(0, 0.9);
          const founder = people[TEAMS.indexOf(feature.before) * 4 + random.int(0, 3)];
          return {
            path: `${root}/${area}/${folder}/${random.pick(feature.words)}_${ROLES[role]}`,
            lines: Math.ceil(180 * Math.exp(size)),
            creator: (random.chance(0.4) ? founder : random.pick(people)).login,
            feature,
            guard: guards[top].role === ROLES[role] ? guards[top].team : "",
            demand: feature.demand * churn[role] * Math.exp(0.8 * size + random.normal(0, 0.3)),
          };
        });
      });
    }),
  );
  const byPath = new Map(files.map((file) => [file.path, file]));
  return {
    people,
    smallUpTo: random.int(10, 20),
    files: [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

/** @type {(file: World["files"][0], day: number) => boolean} */
const isActive = ({ feature }, day) => day >= feature.launched && day < feature.retired;

/**
 * Who writes a file's changes, by team, and who is in charge of reviewing them.
 * @param {World["files"][0]} file
 * @param {number} day
 */
function parties({ feature, guard }, day) {
  const owner = day < feature.handedOver ? feature.before : feature.after;
  const writers = TEAMS.map(
    (team) => 0.5 / TEAMS.length + (team === owner ? 0.2 : 0) + (team === feature.customer ? 0.3 : 0),
  );
  return { writers, reviewer: guard || owner };
}

/** @type {Process<World>["draw"]} */
export function draw({ people, files, smallUpTo }, random, part) {
  const total = sum(files.map((file) => file.demand));
  const tickets = files.flatMap((file) => times(Math.ceil((15000 * file.demand) / total), () => file));
  const reviews = [];
  while (reviews.length < (part === "sample" ? 750 : 3750)) {
    const day = part === "sample" ? random.int(1, TODAY) : TODAY + random.int(1, 180);
    const file = random.pick(tickets);
    if (!isActive(file, day)) continue;
    const { writers, reviewer } = parties(file, day);
    const author = people[random.weighted(writers) * 4 + random.int(0, 3)];
    const changed = Math.ceil(random.exponential(MEAN_CHANGE));
    const team = random.chance(changed <= smallUpTo ? IN_HOUSE.small : IN_HOUSE.large) ? author.team : reviewer;
    reviews.push({ day, path: file.path, author: author.login, changed, team });
  }
  return {
    files: files.map(({ path, lines, creator }) => ({ path, lines, creator })),
    people,
    reviews: reviews.sort((a, b) => a.day - b.day),
  };
}

/** @typedef {{ pattern: string, children: Branch[], worths: number[], best: number }} Branch */

/**
 * Puts a price on each line, and finds the best rules at that price by dynamic programming over the tree. The lowest
 * price at which they fit gives the best file of its length.
 * @param {Tally[]} tallies
 */
export function bestRules(tallies) {
  /** @type {(pattern: string, below: Tally[], depth: number) => Branch} */
  const grow = (pattern, below, depth) => {
    if (below[0].path === pattern) return { pattern, children: [], worths: below[0].worths, best: 0 };
    const prefix = (/** @type {Tally} */ { path }) => path.split(/(?<=\/)/, depth).join("");
    const groups = new Map();
    for (const tally of below) groups.set(prefix(tally), [...(groups.get(prefix(tally)) ?? []), tally]);
    return { pattern, children: [...groups].map(([name, it]) => grow(name, it, depth + 1)), worths: [], best: 0 };
  };
  /** @type {(branch: Branch, price: number) => void} */
  const solve = (branch, price) => {
    if (branch.children.length) branch.worths = TEAMS.map(() => 0);
    for (const child of branch.children) {
      solve(child, price);
      for (let team = 0; team < TEAMS.length; team++) branch.worths[team] += Math.max(child.worths[team], child.best);
    }
    branch.best = Math.max(...branch.worths) - price;
  };
  /** @type {(branch: Branch, inherited: number) => string[]} */
  const write = ({ pattern, children, worths, best }, inherited) => {
    const team = worths[inherited] >= best ? inherited : worths.indexOf(Math.max(...worths));
    const lines = children.flatMap((child) => write(child, team));
    return team === inherited ? lines : [`${pattern} ${TEAMS[team]}\n`, ...lines];
  };
  const root = grow("*", tallies, 1);
  let [low, high, text] = [0, sum(tallies.map(({ worths }) => sum(worths))) / MOST_LINES, ""];
  for (let round = 0; round < 14; round++) {
    const price = (low + high) / 2;
    solve(root, price);
    const lines = write(root, -1);
    if (lines.length > MOST_LINES) low = price;
    else [high, text] = [price, lines.join("")];
  }
  return text;
}

/**
 * Gives the busiest folders down to `depth` to the team that has reviewed them most.
 * @type {(reviews: { path: string, team: string }[], depth: number) => string}
 */
function byMajority(reviews, depth) {
  const folders = /** @type {Map<string, number[]>} */ (new Map());
  for (const { path, team } of reviews) {
    for (const folder of times(depth, (at) => `${path.split("/", at + 1).join("/")}/`)) {
      const counts = folders.get(folder) ?? TEAMS.map(() => 0);
      counts[TEAMS.indexOf(team)]++;
      folders.set(folder, counts);
    }
  }
  const busiest = [...folders].sort((a, b) => sum(b[1]) - sum(a[1])).slice(0, MOST_LINES);
  return busiest
    .map(([folder, counts]) => `${folder} ${TEAMS[counts.indexOf(Math.max(...counts))]}\n`)
    .sort()
    .join("");
}

/** @type {Required<Process<World>>["texts"]} */
export function texts({ files, smallUpTo }, { reviews }) {
  const inHouse = IN_HOUSE.small + (IN_HOUSE.large - IN_HOUSE.small) * Math.exp(-smallUpTo / MEAN_CHANGE);
  const tallies = files
    .filter((file) => isActive(file, TODAY))
    .map((file) => {
      const { writers, reviewer } = parties(file, TODAY);
      const shares = TEAMS.map((team, at) => inHouse * writers[at] + (team === reviewer ? 1 - inHouse : 0));
      return { path: file.path, worths: shares.map((share) => share * file.demand) };
    });
  return { start: byMajority(reviews, 1), textbook: byMajority(reviews, 3), reference: bestRules(tallies) };
}
