// A passage counts if it is about the right service, is firm and has not gone stale. Of those, one from the space that
// owns the setting decides, or else the newest. Nicknames, status tags and the units of bare numbers are in-house lore.
import { byLevel, list, SERVICES, times } from "../../kit/common.mjs";

export const title = "Check claims against retrieved passages";

const TIMES = list("backoff cooldown deadline heartbeat lease timeout");
const SIZES = list("buffer cache heap payload quota spool");
/** By dimension. The middle unit is the base. */
const UNITS = [
  { ms: 0.001, s: 1, min: 60 },
  { kB: 0.001, MB: 1, GB: 1000 },
].map((units) => Object.entries(units));
const SPACES = list("design handbook operations platform support");
const TEMPLATES = list("faq howto minutes overview runbook table");
const FIRM = ["is", "is set to", "stands at", "is now"];
const HEDGED = ["might be", "is probably", "is planned as", "used to be"];
/** Wordings that are firm in some guilds and a wish in others. */
const DOUBTFUL = ["should be", "defaults to", "is given as", "is meant to be"];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const count = byLevel(level, [8, 12, 16, 20, 24]);
  const words = random.words(count * 28);
  // The retriever confuses the two services of a pair, which are neighbours in this list.
  const services = random.sample(SERVICES, count).map((name) => ({ name, nicknames: words.splice(0, 18) }));
  const tags = words.splice(0, count * 7).map((name) => ({ name, isFirm: random.chance(0.55) }));
  const unitOrders = UNITS.map((units) => random.shuffled(units.keys()));
  const guilds = times(byLevel(level, [3, 3, 4, 5, 6]), (at) => ({
    bareUnits: unitOrders.map((order) => order[at % order.length]),
    hedges: [...HEDGED, ...random.sample(DOUBTFUL, 2)],
  }));
  const owners = words.splice(0, count * 3).map((name, at) => ({ name, guild: at % guilds.length }));
  const settings = [...TIMES, ...SIZES].map((name) => ({
    name,
    dimension: Number(SIZES.includes(name)),
    shelfLife: random.pick([120, 240, 400, 700]),
    ownedBy: random.pick(SPACES),
  }));
  const pages = times(count * 15, (at) => ({
    id: `p${at + 1}`,
    space: random.pick(SPACES),
    template: random.pick(TEMPLATES),
    owner: random.pick(owners).name,
  }));
  // Pages of one template are filled in from the live configuration, so their age means nothing.
  return { services, tags, guilds, owners, settings, pages, liveTemplate: random.pick(TEMPLATES), units: UNITS };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({ ...world, pages: undefined });

/** @type {Process<World>["draw"]} */
export function draw({ services, tags, guilds, owners, settings, pages, liveTemplate }, random, part) {
  const guildOf = new Map(owners.map(({ name, guild }) => [name, guilds[guild]]));
  const claims = times(part === "sample" ? 750 : 2800, () => {
    const subject = random.int(0, services.length - 1);
    const setting = random.pick(settings);
    const units = UNITS[setting.dimension];
    const bound = random.pick([2, 3, 5, 8]) * random.pick([1, 10, 100]);
    const isOver = random.chance(0.5);
    const found = times(random.int(2, 4), () => {
      const page = random.pick(pages);
      const guild = /** @type {World["guilds"][0]} */ (guildOf.get(page.owner));
      const age = random.int(1, 500);
      // A nickname comes up as often for the wrong service as for the right one, so only verdicts tell its meaning.
      const isNicknamed = random.chance(0.55);
      const isAbout = random.chance(isNicknamed ? 0.5 : 0.92);
      const { name, nicknames } = services[isAbout ? subject : subject ^ 1];
      const called = isNicknamed ? nicknames[random.zipf(nicknames.length, 0.6)] : name;
      const tag = random.chance(0.35) ? tags[random.zipf(tags.length, 0.6)] : null;
      const verb = random.pick([FIRM, DOUBTFUL, HEDGED][random.weighted([0.7, 0.24, 0.06])]);
      const isAbove = random.chance(0.5);
      const value = bound * (isAbove ? random.real(1.2, 4) : random.real(0.25, 0.8));
      const isBare = random.chance(0.3);
      const [unit, factor] = units[isBare ? guild.bareUnits[setting.dimension] : random.weighted([1, 4, 1])];
      const amount = `${Number((value / factor).toPrecision(2))}${isBare ? "" : ` ${unit}`}`;
      const core = random.chance(0.5) ? `${called} ${setting.name}` : `the ${setting.name} of ${called}`;
      const isFresh = age <= setting.shelfLife || page.template === liveTemplate;
      return {
        passage: [page.id, age, `${tag ? `[${tag.name}] ` : ""}${core} ${verb} ${amount}`],
        counts: isAbout && isFresh && (tag?.isFirm ?? true) && !guild.hedges.includes(verb),
        precedence: (page.space === setting.ownedBy ? 1000 : 0) - age,
        isAbove,
      };
    });
    const [decisive] = found.filter(({ counts }) => counts).sort((a, b) => b.precedence - a.precedence);
    const verdict = !decisive ? "unsettled" : decisive.isAbove === isOver ? "supported" : "refuted";
    return {
      claim: `${services[subject].name} ${setting.name} is ${isOver ? "over" : "under"} ${bound} ${units[1][0]}`,
      passages: found.map(({ passage }) => passage),
      verdict: random.chance(0.06) ? random.pick(["supported", "refuted", "unsettled"]) : verdict,
    };
  });
  return { pages, claims };
}
