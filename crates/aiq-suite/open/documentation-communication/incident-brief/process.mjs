// People belong to undeclared teams. A team has its own nicknames for services, its own sense of which sign-offs mark
// a guess and which remarks take a statement back, and its own interests when it takes over. Whoever has just joined
// the channel tends to repeat old news.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Quote the lines that the next responder will need";

const MATTERS = {
  value: list("backlog connections errors lag latency replicas"),
  owner: list("backfill comms rollback"),
  ruled_out: list("certs disk dns"),
};
const WORDINGS = {
  value: ["is", "at", "now", "is sitting at"],
  owner: ["goes to", "owned by", "is with"],
  ruled_out: ["ruled out", "is not the cause", "checked and clean"],
};
const HEDGES = ["maybe", "i think", "probably", "unconfirmed:"];
const SIGN_OFFS = list(`
  fyi btw atm ftr nb ack heads-up per-dash per-logs live tentpole eod :eyes: :pushpin: :memo: :wave: :bulb: :mag:
  :point_up: :robot: :coffee: :owl: :zap: :bell:`);
const REMARKS = ["hm", "one sec", "rechecking", "oh", "refreshed", "welp", "see above", "anyway"];
const CHATTER = ["joining the call", "thanks all", "who has the graphs", "support wants an update", "back in five"];
/** What is left of a statement's chance to be sound, in each case. */
const SOUND = { plain: 0.97, hedged: 0.1, guess: 0.1, withdrawn: 0.03, newcomer: 0.3 };

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ kind: keyof typeof MATTERS, matter: string }} Topic */
/** @typedef {Topic & { service: World["services"][0], said: Set<unknown>, answer: number }} Fact */

const TOPICS = /** @type {Topic[]} */ (
  Object.entries(MATTERS).flatMap(([kind, matters]) => matters.map((matter) => ({ kind, matter })))
);

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const teams = times(byLevel(level, [3, 6, 10, 11, 12]), () => {
    const keen = random.sample(TOPICS, TOPICS.length / 2);
    return {
      guesses: random.sample(SIGN_OFFS, 10),
      withdrawals: random.sample(REMARKS, 3),
      interest: Object.fromEntries(TOPICS.map((topic) => [topic.matter, keen.includes(topic) ? 0.95 : 0.35])),
    };
  });
  const names = random.sample(SERVICES, byLevel(level, [12, 24, 36, 42, 48]));
  const words = random.words(3 * names.length + 12 * teams.length);
  const services = names.map((name) => {
    const nicknames = words.splice(0, 3);
    return { name, nicknames: teams.map(() => random.pick(nicknames)) };
  });
  const people = random.shuffled(words.map((name, at) => ({ name, team: at % teams.length })));
  return { teams, services, people };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({ ...world, sound: SOUND });

/**
 * No two lines give a fact the same value, so that only one of them can answer for it.
 * @type {(fact: Fact, world: World, random: Random) => string}
 */
function freshValue({ kind, said }, { people }, random) {
  if (kind === "ruled_out") return "";
  let value;
  do value = kind === "owner" ? random.pick(people).name : random.int(2, 400);
  while (said.has(value));
  said.add(value);
  return ` ${value}`;
}

/** @type {(world: World, random: Random) => object} */
function incident(world, random) {
  const { teams, services, people } = world;
  const [responder, ...present] = random.sample(people, 8);
  const facts = /** @type {Fact[]} */ (
    random
      .sample(services, 4)
      .flatMap((service) => random.sample(TOPICS, 3).map((it) => ({ service, said: new Set(), answer: -1, ...it })))
  );
  const turns = facts.flatMap((fact) => times(fact.kind === "ruled_out" ? 1 : random.int(2, 4), () => fact));
  const lines = /** @type {string[][]} */ ([]);
  const settled = new Set();
  // A remark comes soon after the statement that it is about, and before its author's next one.
  const remarks = /** @type {Map<string, string>} */ (new Map());
  const remark = (/** @type {string} */ name) => {
    lines.push([name, /** @type {string} */ (remarks.get(name))]);
    remarks.delete(name);
  };
  for (const fact of random.shuffled(turns)) {
    const { name, team } = random.pick(present);
    for (const other of remarks.keys()) if (other === name || random.chance(0.4)) remark(other);
    if (random.chance(0.15)) lines.push([random.pick(present).name, random.pick(CHATTER)]);

    const hedge = random.chance(0.1) ? `${random.pick(HEDGES)} ` : "";
    const subject = random.chance(0.5) ? fact.service.name : fact.service.nicknames[team];
    const claim = random.pick(WORDINGS[fact.kind]) + freshValue(fact, world, random);
    const signOff = random.pick(SIGN_OFFS);
    if (random.chance(0.4)) remarks.set(name, random.pick(REMARKS));
    let chance = hedge ? SOUND.hedged : SOUND.plain;
    if (teams[team].guesses.includes(signOff)) chance *= SOUND.guess;
    if (teams[team].withdrawals.includes(remarks.get(name) ?? "")) chance *= SOUND.withdrawn;
    if (!settled.has(name)) chance *= SOUND.newcomer;
    settled.add(name);
    if (random.chance(chance)) fact.answer = lines.length;
    lines.push([name, `${hedge}${subject} ${fact.matter} ${claim} ${signOff}`]);
  }
  for (const name of remarks.keys()) remark(name);
  const questions = facts
    .filter(({ matter, answer }) => answer >= 0 && random.chance(teams[responder.team].interest[matter]))
    .map(({ kind, service, matter, answer }) => [kind, service.name, matter, answer]);
  return { responder: responder.name, lines, questions };
}

/** @type {Process<World>["draw"]} */
export const draw = (world, random, part) => ({
  incidents: times(part === "sample" ? 100 : 480, () => incident(world, random)),
});
