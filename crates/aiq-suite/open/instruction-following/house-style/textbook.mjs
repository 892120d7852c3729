// Applies the written guide, and leaves the rest of the draft as it is.
const NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
let guide;

export function prepare(given) {
  guide = given;
}

export function edit({ draft, surface }) {
  const text = draft
    .replace(/\.$/, "")
    .replace(/\w+/g, (word) => (Object.hasOwn(guide.terms, word) ? guide.terms[word] : word))
    .replace(/\w+/g, (word) => (NUMBERS.includes(word) ? NUMBERS.indexOf(word) : word))
    .replace(/(\d+) (\w+)/g, (_, number, word) => {
      if (Object.hasOwn(guide.units, word)) return number + guide.unit_gap + guide.units[word];
      return `${number < guide.spell_below ? NUMBERS[number] : number} ${word}`;
    });
  return text[0].toUpperCase() + text.slice(1) + (guide.stop_on.includes(surface) ? "." : "");
}
