// Works out each line's chance of being the last sound one on a matter that is asked about, and packs the best set.
import known from "./known.mjs";

const WORDS = 36;
const teamOf = new Map(known.people.map(({ name, team }) => [name, known.teams[team]]));
const serviceOf = new Map(
  known.services.flatMap(({ name, nicknames }) => [name, ...nicknames].map((it) => [it, name])),
);
const matters = new Set(Object.keys(known.teams[0].interest));

/** The lines that state something, each with its chance of being sound. */
function statements(lines) {
  const found = [];
  const latest = new Map();
  lines.forEach(([author, text], at) => {
    const { guesses, withdrawals } = teamOf.get(author);
    if (withdrawals.includes(text)) latest.get(author).sound *= known.sound.withdrawn;
    const words = text.split(" ");
    const place = words.findIndex((word) => matters.has(word));
    if (place < 1) return;
    // Only a hedge comes before the service's name.
    let sound = place > 1 ? known.sound.hedged : known.sound.plain;
    if (guesses.includes(words.at(-1))) sound *= known.sound.guess;
    if (!latest.has(author)) sound *= known.sound.newcomer;
    const statement = { at, sound, size: words.length, service: serviceOf.get(words[place - 1]), matter: words[place] };
    latest.set(author, statement);
    found.push(statement);
  });
  return found;
}

export function brief({ responder, lines }) {
  const { interest } = teamOf.get(responder);
  const standing = new Map();
  const worths = new Array(WORDS + 1).fill(0);
  const sets = new Array(WORDS + 1).fill(null);
  for (const { at, sound, size, service, matter } of statements(lines).reverse()) {
    const fact = `${service} ${matter}`;
    const stands = standing.get(fact) ?? 1;
    standing.set(fact, stands * (1 - sound));
    const worth = stands * sound * interest[matter];
    for (let room = WORDS; room >= size; room--) {
      if (worths[room - size] + worth <= worths[room]) continue;
      worths[room] = worths[room - size] + worth;
      sets[room] = { at, rest: sets[room - size] };
    }
  }
  const chosen = [];
  for (let set = sets[WORDS]; set; set = set.rest) chosen.push(set.at);
  return chosen;
}
