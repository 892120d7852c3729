// Parses each passage, drops those that do not count, and lets the one with precedence decide.
import known from "./known.mjs";

const PASSAGE = /^(?:\[(\w+)\] )?(?:the \w+ of (\w+)|(\w+) \w+) (\D+) ([\d.]+) ?(\w*)$/;
const services = new Map(known.services.flatMap(({ name, nicknames }) => [name, ...nicknames].map((it) => [it, name])));
const voidTags = new Set(known.tags.filter(({ isFirm }) => !isFirm).map(({ name }) => name));
const guilds = new Map(known.owners.map(({ name, guild }) => [name, known.guilds[guild]]));
const factors = new Map(known.units.flat());
let pagesById;

export function prepare(pages) {
  pagesById = new Map(pages.map((page) => [page.id, page]));
}

export function check(claim, passages) {
  const [service, setting, , side, bound] = claim.split(" ");
  const { dimension, shelfLife, ownedBy } = known.settings.find(({ name }) => name === setting);
  let verdict = "unsettled";
  let highest = -Infinity;
  for (const [id, age, text] of passages) {
    const { space, template, owner } = pagesById.get(id);
    const { hedges, bareUnits } = guilds.get(owner);
    const [, tag, trailing, leading, verb, number, unit] = text.match(PASSAGE);
    if (services.get(trailing ?? leading) !== service || voidTags.has(tag) || hedges.includes(verb)) continue;
    if (age > shelfLife && template !== known.liveTemplate) continue;
    const precedence = (space === ownedBy ? 1000 : 0) - age;
    if (precedence <= highest) continue;
    highest = precedence;
    const value = number * (factors.get(unit) ?? known.units[dimension][bareUnits[dimension]][1]);
    verdict = value > Number(bound) === (side === "over") ? "supported" : "refuted";
  }
  return verdict;
}
