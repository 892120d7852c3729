// Swaps the listed terms and capitalises the first letter.
let terms = new Map();

export function prepare(guide) {
  terms = new Map(Object.entries(guide.terms));
}

export function edit({ draft }) {
  const text = draft.replace(/\w+/g, (word) => terms.get(word) ?? word);
  return text[0].toUpperCase() + text.slice(1);
}
