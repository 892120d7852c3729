// Works out each term's chance of being looked up, and finds the best notes exactly: a knapsack over groups of changes
// that share terms.
import known from "./known.mjs";

const WORDS = 50;
const terms = new Map(known.terms.map((term) => [term.name, term]));
const readers = new Map(known.readers.map((reader) => [reader.account.id, reader]));
const surprises = new Map(known.authors.map(({ name, surprise }) => [name, surprise]));

export function prepare() {}

function overlapping(changes) {
  let groups = [];
  for (const change of changes) {
    const joined = groups.filter((group) => group.some((it) => it.terms.some((term) => change.terms.includes(term))));
    groups = [...groups.filter((group) => !joined.includes(group)), [change, ...joined.flat()]];
  }
  return groups;
}

/** Every way to print something of a group. `covers` holds places in `names`. */
function offersOf(group, names) {
  let offers = [{ notes: [], words: 0, covers: [] }];
  for (const change of group) {
    const places = change.terms.map((name) => names.indexOf(name));
    const extend = (form, added) =>
      offers.map(({ notes, words, covers }) => ({
        notes: [...notes, [change.id, form]],
        words: words + change[form],
        covers: [...new Set([...covers, ...added])],
      }));
    offers = [...offers, ...extend("short", [places[0]]), ...(places.length > 1 ? extend("full", places) : [])];
  }
  return offers.slice(1);
}

function chancesOf(touches, count, { account, workflows, habit }) {
  const chances = new Float64Array(count);
  for (const { place, term, kind, surprise } of touches) {
    const use = workflows.includes(term.workflow) ? known.rates.inWorkflow : known.rates.outside;
    const interest = account.follow.includes(term.area) ? 1 : known.rates.unfollowed;
    chances[place] += (1 - chances[place]) * use * interest * term.obscurity * known.habits[habit][kind] * surprise;
  }
  return chances;
}

function bestNotes(groups, chances) {
  const worths = new Float64Array(WORDS + 1);
  const chosen = new Array(WORDS + 1).fill(null);
  for (const offers of groups) {
    const gains = offers.map(({ covers }) => covers.reduce((total, place) => total + chances[place], 0));
    for (let room = WORDS; room > 0; room--) {
      for (let at = 0; at < offers.length; at++) {
        const rest = room - offers[at].words;
        if (rest < 0 || worths[rest] + gains[at] <= worths[room]) continue;
        worths[room] = worths[rest] + gains[at];
        chosen[room] = { notes: offers[at].notes, rest: chosen[rest] };
      }
    }
  }
  const notes = [];
  for (let link = chosen[WORDS]; link; link = link.rest) notes.push(...link.notes);
  return notes;
}

export function digest(changes, readerIds) {
  const names = [...new Set(changes.flatMap((change) => change.terms))];
  const touches = changes.flatMap(({ terms: touched, kind, author }) =>
    touched.map((name) => ({
      place: names.indexOf(name),
      term: terms.get(name),
      kind,
      surprise: surprises.get(author),
    })),
  );
  const groups = overlapping(changes).map((group) => offersOf(group, names));
  return Object.fromEntries(
    readerIds.map((id) => [id, bestNotes(groups, chancesOf(touches, names.length, readers.get(id)))]),
  );
}
