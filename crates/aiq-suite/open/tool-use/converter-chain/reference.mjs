// Keeps the chance of each dialect and defect. Of the most promising commands it tries the one that, with greedy
// choices after it, has the lowest expected cost.
import known from "./known.mjs";

const TYPING_COST = 120;
const VARIANTS = 8;
const DEFECTS = 5;
/** What a file is taken to cost once the likely explanations have failed. */
const SURPRISE_COST = 70;
const { markers, dialects, libraries, producers, senders, dense, crash, telling, effort } = known;
const libraryOf = new Map(producers.map(({ name, library }) => [name, libraries[library]]));
const habitOf = new Map(senders.map(({ name, habit }) => [name, habit]));
const markerPlaces = new Map(markers.map((marker, at) => [marker, at]));
let cases;
let commands;
let chances;
let last;

export function prepare(rows) {
  commands = rows;
  chances = new Float64Array(rows.length);
}

function begin(file) {
  const { possible, before, after, fallback, changed } = libraryOf.get(file.producer);
  const usual = file.kilobytes > dense * file.pages ? 4 : habitOf.get(file.sender);
  const found = file.markers.map((marker) => markerPlaces.get(marker));
  const ratio = 1 + (telling * markers.length) / 4 / (1 - telling);
  cases = [];
  for (const at of possible) {
    const dialect = dialects[at];
    let weight = 0.03 / possible.length + (at === fallback ? 0.12 : 0);
    if (at === (file.year < changed ? before : after)) weight += 0.85;
    for (const marker of found) if (dialect.markers.includes(marker)) weight *= ratio;
    for (let defect = 0; defect < DEFECTS; defect++) {
      cases.push({ working: dialect.working[defect], weight: weight * (defect === usual ? 0.88 : 0.03) });
    }
  }
}

/** Where the command should have worked, its tool must have crashed. */
function observeFailure() {
  const tool = Math.floor(last / VARIANTS);
  for (const it of cases) {
    if (!it.working.includes(last)) continue;
    it.weight *= crash;
    it.working = it.working.filter((command) => Math.floor(command / VARIANTS) !== tool);
  }
}

/** The commands with the most chance for their cost, best first. */
function promising(likely, count) {
  const offered = [];
  for (const { working, weight } of likely) {
    for (const command of working) {
      if (!chances[command]) offered.push(command);
      chances[command] += weight;
    }
  }
  const chosen = [];
  while (chosen.length < count) {
    let best = 0;
    let at = -1;
    for (const command of offered) {
      if (chances[command] <= best * commands[command].cost) continue;
      best = chances[command] / commands[command].cost;
      at = command;
    }
    if (at < 0) break;
    chosen.push({ at, chance: chances[at] * (1 - crash) });
    chances[at] = 0;
  }
  for (const command of offered) chances[command] = 0;
  return chosen;
}

/** The cost of the files that are still open, whose weight is `open`, if this command comes next. */
function costFrom({ at, chance }, likely, open) {
  const rest = likely.filter((it) => !it.working.includes(at));
  const [following] = rest.length ? promising(rest, 1) : [];
  const after = following ? costFrom(following, rest, open - chance) : Infinity;
  return open * commands[at].cost + Math.min(after, (open - chance) * SURPRISE_COST);
}

export function next(file, failed) {
  if (failed.length) observeFailure();
  else begin(file);
  let total = 0;
  for (const it of cases) total += it.weight;
  const likely = cases.filter((it) => it.weight > total / (100 * effort));
  const candidates = promising(likely, 3 * effort);
  if (!candidates.length || candidates[0].chance * TYPING_COST < 0.8 * total * commands[candidates[0].at].cost)
    return null;
  const costs = candidates.map((candidate) => costFrom(candidate, likely, total));
  last = candidates[costs.indexOf(Math.min(...costs))].at;
  return commands[last].name;
}
