// Undoes each system's habits, weighs each pair by its odds of being one person, and joins the likeliest groups first.
import known from "./known.mjs";

const IMPOSSIBLE = -Infinity;
const share = (rank, count) => (Math.sqrt(rank + 2) - Math.sqrt(rank + 1)) / (Math.sqrt(count + 1) - 1);
const givenShare = (ranks) => ranks.reduce((sum, rank) => sum + share(rank, known.givens[0].length), 0);

/** For each way of naming, the names that a text or an initial can stand for. */
const namesByText = known.givens.map((names) => {
  const ranks = new Map();
  names.forEach((name, rank) => {
    if (!ranks.has(name[0])) ranks.set(name[0], []);
    ranks.set(name, [rank]).get(name[0]).push(rank);
  });
  return ranks;
});

function clean(record) {
  const system = known.systems[known.systemOf[record.branch]];
  let born = null;
  if (record.born !== system.defaultDate) {
    let [year, month, day] = record.born.split("-").map(Number);
    if (system.isDayFirst && day <= 12) [month, day] = [day, month];
    born = Date.UTC(year - system.years, month - 1, day - system.days);
  }
  const givens = namesByText[system.naming].get(record.given);
  return {
    givens,
    givenShare: givenShare(givens),
    born,
    area: known.postcodes[system.postcoding].indexOf(record.postcode),
    phone: record.phone.replace(/./g, (digit) => system.digits.indexOf(digit)),
  };
}

/** The log odds that two records are one person, against housemates and strangers. */
function odds(a, b) {
  if (a.born !== null && b.born !== null && a.born !== b.born) return IMPOSSIBLE;
  const common = givenShare(a.givens.filter((rank) => b.givens.includes(rank)));
  const person = (common / a.givenShare / b.givenShare) * (a.born === null || b.born === null ? 1 : 19000);
  const areas = a.area < 0 || b.area < 0 ? 1 : a.area === b.area ? 1 / share(a.area, known.postcodes[0].length) : 0;
  const phones = !a.phone || !b.phone ? 1 : a.phone === b.phone ? 9e5 : 0;
  const apart = 2 * known.moved * (1 - known.moved);
  const household = (1 - apart) * areas * phones + apart;
  // A record has so many others of its person, of its housemates and of strangers, on average.
  return Math.log((1.33 * household * person) / (2.67 * household + 12));
}

export function merge(records) {
  const cleaned = records.map(clean);
  const weights = cleaned.map((a, first) => cleaned.slice(0, first).map((b) => odds(a, b)));
  const weight = (a, b) => (a === b ? IMPOSSIBLE : weights[Math.max(a, b)][Math.min(a, b)]);
  const links = weights.flatMap((row, a) => row.flatMap((it, b) => (it > -0.2 ? [[it, a, b]] : [])));
  const groups = records.map((_, at) => [at]);
  for (const [, a, b] of links.sort((x, y) => y[0] - x[0])) {
    const joined = [...groups[a], ...groups[b]];
    if (joined.length > 3 || groups[a].some((x) => groups[b].some((y) => weight(x, y) === IMPOSSIBLE))) continue;
    for (const at of joined) groups[at] = joined;
  }
  return groups.map((group) => group[0]);
}
