// Finds the verb, the feature and the compound in the draft, settles each by custom, and applies the written guide.
import known from "./known.mjs";

const NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const { guide, modifiers, heads } = known;
const either = (words) => `(${Object.keys(words).join("|")})`;
const PLACE = new RegExp(`\\w+ the ${either(modifiers)}[ -]?${either(heads)}\\b( settings| view)?`);
const verbs = new Map(known.verbs.flatMap(({ words, byFamily }) => words.map((word) => [word, byFamily])));
const terms = new Map(Object.entries(guide.terms));
const families = new Map(Object.entries(known.families));
const familyOf = (word) => families.get(word.toLowerCase().replace(/s$/, ""));
const capital = (text) => text[0].toUpperCase() + text.slice(1);

export function prepare() {}

export function edit({ area, surface, platform, release, draft }) {
  const words = draft.match(/\w+/g);
  const feature = words.find((word) => familyOf(word) !== undefined);
  const family = familyOf(feature);
  const { before, after, movedAt } = known.areas[area];
  const isName = known.capitals[family][release < movedAt ? before : after];
  let text = draft
    .replace(/\.$/, "")
    .replace(/\w+/g, (word) => {
      if (word === feature) return isName ? capital(word) : word.toLowerCase();
      if (NUMBERS.includes(word)) return NUMBERS.indexOf(word);
      return terms.get(word) ?? verbs.get(word)?.[family] ?? word;
    })
    .replace(/(\d+) (\w+)/g, (_, number, word) => {
      if (Object.hasOwn(guide.units, word)) return number + guide.unit_gap + guide.units[word];
      return `${number < guide.spell_below ? NUMBERS[number] : number} ${word}`;
    })
    .replace(PLACE, (_, modifier, head, noun = "") => {
      const join = known.joins[modifiers[modifier]][heads[head]];
      return `${known.prepositions[heads[head]]} the ${modifier}${noun && join ? "-" : join}${head}${noun}`;
    });
  if (text.length > known.room[platform]) text = text.replaceAll(" the ", " ");
  return capital(text) + (guide.stop_on.includes(surface) ? "." : "");
}
