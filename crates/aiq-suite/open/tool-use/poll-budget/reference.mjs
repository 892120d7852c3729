// Keeps a belief of when each source fires today. A poll is worth its chance of catching an update now, and what
// its answer may tell about updates to come.
import known from "./known.mjs";

const SLOTS = 48;
const POLLS = 6;
/** The part of the updates that an answer foretells which would otherwise be missed. */
const FORESIGHT = 0.18;
const { rates } = known;
const linksOfFeed = rates.map(() => []);
const sources = known.sources.map(({ byWeekday, first, shape, links }) => {
  // `ahead` goes by the slots since the source fired, and has the worth of the updates that are still to come.
  const ahead = new Float64Array(SLOTS);
  const beliefs = new Float64Array(shape.length);
  const source = { byWeekday, first, shape, ahead, beliefs, total: 1, end: 0, links: [] };
  for (const [feed, lag, chance] of links) {
    for (let since = 0; since < lag; since++) ahead[since] += Math.max(0, chance - 0.15);
    source.end = Math.max(source.end, first + shape.length + lag);
    source.links.push({ source, feed, lag, chance });
    linksOfFeed[feed].push(source.links.at(-1));
  }
  return source;
});
const seenUntil = new Int32Array(rates.length);
const worths = new Float64Array(rates.length);
const foretold = new Float64Array(SLOTS + 1);
let names;
let polled = [];

export function prepare(feeds) {
  names = feeds.map((feed) => feed.name);
}

function beginDay(weekday) {
  seenUntil.fill(0);
  polled = [];
  for (const source of sources) {
    const scale = source.byWeekday[weekday] / source.shape.reduce((sum, weight) => sum + weight);
    source.shape.forEach((weight, at) => (source.beliefs[at] = weight * scale));
    source.total = 1;
  }
}

function observe(feed, slot, isUpdated) {
  const links = linksOfFeed[feed];
  let quiet = 1 - rates[feed];
  for (const link of links) {
    const { beliefs, first, total } = link.source;
    const at = slot - link.lag - first;
    link.expected = at >= 0 && at < beliefs.length ? (link.chance * beliefs[at]) / total : 0;
    quiet *= 1 - link.expected;
  }
  for (const { source, lag, chance, expected } of links) {
    if (!expected) continue;
    const otherwiseQuiet = quiet / (1 - expected);
    const ratio = isUpdated ? (1 - otherwiseQuiet * (1 - chance)) / (1 - otherwiseQuiet) : 1 - chance;
    const at = slot - lag - source.first;
    source.total += source.beliefs[at] * (ratio - 1);
    source.beliefs[at] *= ratio;
  }
}

function addWorths({ first, ahead, beliefs, total, links }, slot) {
  const count = Math.min(beliefs.length, slot - first + 1);
  for (let at = 0; at < count; at++) {
    const belief = beliefs[at] / total;
    foretold[at + 1] = foretold[at] + belief * (1 - belief) * ahead[slot - first - at];
  }
  for (const { feed, lag, chance } of links) {
    const at = slot - lag - first;
    if (at < 0) continue;
    if (at < count) worths[feed] += (chance * beliefs[at]) / total;
    const from = Math.min(count, Math.max(0, seenUntil[feed] - lag - first));
    worths[feed] += FORESIGHT * chance * (foretold[Math.min(count, at + 1)] - foretold[from]);
  }
}

export function poll(weekday, slot, answers) {
  if (slot === 0) beginDay(weekday);
  for (const feed of polled) {
    const updates = answers[names[feed]];
    for (; seenUntil[feed] < slot; seenUntil[feed]++) observe(feed, seenUntil[feed], updates.includes(seenUntil[feed]));
  }
  worths.set(rates);
  for (const source of sources) if (slot >= source.first && slot < source.end) addWorths(source, slot);
  polled = [];
  while (polled.length < POLLS) {
    let best = 0;
    for (let feed = 1; feed < worths.length; feed++) if (worths[feed] > worths[best]) best = feed;
    worths[best] = -1;
    polled.push(best);
  }
  return polled.map((feed) => names[feed]);
}
