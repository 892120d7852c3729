// Undoes each source's habits, weighs each pair by its odds of being one person, and joins the likeliest groups first.
import known from "./known.mjs";

const sources = new Map(known.sources.map((source) => [source.name, source]));
const isNear = (a, b) => a.length === b.length && [...a].filter((sign, at) => sign !== b[at]).length <= 1;
const share = (rank, count, skew) =>
  ((rank + 2) ** (1 - skew) - (rank + 1) ** (1 - skew)) / ((count + 1) ** (1 - skew) - 1);
const GIVEN_SHARES = known.givens.map((_, rank) => share(rank, 60, 0.7));
const find = (names, text) => (names.includes(text) ? names.indexOf(text) : names.findIndex((it) => isNear(it, text)));

function clean(record, at) {
  const source = sources.get(record.source);
  const has = (habit) => source.habits.includes(habit);
  const [given, family] = has("names-swapped") ? [record.family, record.given] : [record.given, record.family];
  const names = has("nickname") ? known.nicknames : known.givens;
  const givens = has("initial") ? [...names.keys()].filter((it) => names[it][0] === given) : [find(names, given)];
  let born = null;
  if (record.born && !(has("default-date") && record.born === source.defaultDate)) {
    let [year, month, day] = record.born.split("-").map(Number);
    if (has("day-first") && day <= 12) [month, day] = [day, month];
    born = Date.UTC(year - (has("year-shift") ? source.years : 0), month - 1, day + Number(has("day-early")));
  }
  const isOffice = has("office-phone") && source.officePhones.some((it) => isNear(it, record.phone));
  return {
    at,
    source,
    givens,
    givenShare: givens.reduce((sum, it) => sum + GIVEN_SHARES[it], 0),
    family: find(known.families, family),
    born,
    area: (has("old-postcode") ? known.oldPostcodes : known.postcodes).indexOf(record.postcode),
    phone: isOffice ? "" : record.phone,
  };
}

/** The log odds that two records of one family name are one person, against housemates and strangers. */
function odds(a, b, count) {
  if (a.source === b.source) return -30;
  const common = a.givens.reduce((sum, it) => sum + (b.givens.includes(it) ? GIVEN_SHARES[it] : 0), 0);
  const dates = a.born === null || b.born === null ? 1 : a.born === b.born ? 19000 : 0;
  if (!common || !dates) return -30;
  const areas = a.area < 0 || b.area < 0 ? 1 : a.area === b.area ? 1 / share(a.area, 80, 0.6) : 0;
  const phones = !a.phone || !b.phone ? 1 : isNear(a.phone, b.phone) ? 1e5 : 0;
  const apart = 2 * known.rates.MOVED * (1 - known.rates.MOVED);
  const household = ((1 - apart) * areas * phones + apart) / share(a.family, 250, 0.8);
  const person = (common / a.givenShare / b.givenShare) * dates;
  const otherSources = sources.size / (sources.size - 1);
  return Math.log((1.33 * otherSources * household * person) / (2.67 * household + count));
}

export function merge(records) {
  const families = new Map();
  for (const record of records.map(clean))
    families.set(record.family, [...(families.get(record.family) ?? []), record]);
  const groups = records.map((_, at) => [at]);
  for (const members of families.values()) {
    const links = [];
    const weights = new Map();
    for (const a of members) {
      for (const b of members) {
        const weight = a.at < b.at ? odds(a, b, records.length) : -30;
        if (weight > -30) weights.set(a.at * records.length + b.at, weight);
        if (weight > -0.3) links.push([weight, a.at, b.at]);
      }
    }
    const canPair = (a, b) => weights.has(Math.min(a, b) * records.length + Math.max(a, b));
    for (const [, a, b] of links.sort((x, y) => y[0] - x[0])) {
      const joined = [...groups[a], ...groups[b]];
      if (joined.length > 3 || !groups[a].every((x) => groups[b].every((y) => canPair(x, y)))) continue;
      for (const at of joined) groups[at] = joined;
    }
  }
  return groups.map((group) => group[0]);
}
