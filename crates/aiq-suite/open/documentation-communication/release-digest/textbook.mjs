// Takes the notes with the most worth for their words, where disruptive changes and followed areas are worth more.
const WORDS = 50;
const SEVERITY = { removal: 1.3, rename: 1.3, default: 1.2, deprecation: 1.2, feature: 1.1, fix: 1 };
let followed;
let areas;

export function prepare(readers, terms) {
  followed = new Map(readers.map(({ id, follow }) => [id, follow]));
  areas = new Map(terms.map(({ name, area }) => [name, area]));
}

function notesFor(changes, follow) {
  const offers = changes.map(({ id, kind, terms, short, full }) => {
    const worth = SEVERITY[kind] * (follow.includes(areas.get(terms[0])) ? 2 : 1);
    return terms.length / full > 1 / short
      ? { id, form: "full", terms, words: full, density: (worth * terms.length) / full }
      : { id, form: "short", terms: [terms[0]], words: short, density: worth / short };
  });
  const explained = new Set();
  const notes = [];
  let left = WORDS;
  for (const { id, form, terms, words } of offers.sort((a, b) => b.density - a.density)) {
    if (words > left || terms.every((term) => explained.has(term))) continue;
    left -= words;
    for (const term of terms) explained.add(term);
    notes.push([id, form]);
  }
  return notes;
}

export function digest(changes, readerIds) {
  return Object.fromEntries(readerIds.map((reader) => [reader, notesFor(changes, followed.get(reader))]));
}
