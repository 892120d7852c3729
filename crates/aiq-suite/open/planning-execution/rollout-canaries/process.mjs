// A component serves one unlisted feature, which reaches the cohorts with a pair of traits or an unlisted habit. One
// kind of edit breaks late upgrades instead, and cohorts see little during their night.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Pick the canaries that will show a release's faults";

const TRAITS = {
  platform: list("linux mac windows"),
  database: list("mysql oracle postgres"),
  login: list("ldap password saml"),
  plan: list("basic business enterprise"),
  language: list("de en ja"),
};
const KINDS = list("config dependency logic refactor schema text");
const PIECES = list("api cache form hooks jobs parser store sync view");
const WILLING = 12;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const traits = Object.entries(TRAITS);
  /** @type {Record<string, any>[]} */
  const cohorts = random.words(48).map((name) => ({
    name,
    seats: Math.round(Math.exp(random.real(3.5, 8))),
    utc_offset: random.pick([-8, -5, -3, 0, 1, 3, 8, 9]),
    ...Object.fromEntries(traits.map(([trait, values]) => [trait, random.pick(values)])),
  }));
  const places = [...cohorts.keys()];
  const withTwoTraits = () => {
    const model = random.pick(cohorts);
    const pair = random.sample(traits, 2);
    return places.filter((at) => pair.every(([trait]) => cohorts[at][trait] === model[trait]));
  };
  const features = times(byLevel(level, [10, 14, 18, 22, 26]), (at) => ({
    users: at % 3 ? withTwoTraits() : random.sample(places, random.int(5, 8)),
    harm: random.int(2, 5),
  }));
  const services = random.sample(SERVICES, 48).map((name) => ({ name, feature: random.int(0, features.length - 1) }));
  const pieces = services.flatMap((service) => PIECES.map((piece) => ({ service, piece })));
  const components = random.sample(pieces, byLevel(level, [130, 220, 310, 360, 410])).map(({ service, piece }) => ({
    name: `${service.name}/${piece}`,
    feature: random.chance(0.35) ? service.feature : random.int(0, features.length - 1),
  }));
  const risks = random.shuffled([0.25, 0.4, 0.6, 0.75, 0.85, 0.9]);
  return {
    cohorts,
    features,
    components,
    risks: Object.fromEntries(KINDS.map((kind, at) => [kind, risks[at]])),
    upgrades: { kind: KINDS[risks.indexOf(0.6)], from: random.int(4, 5), harm: 3 },
    night: { from: random.int(19, 23), hours: 8, damping: 0.35 },
    alertness: cohorts.map(({ seats }) => round(0.3 + 0.085 * Math.log(seats))),
    stray: 0.02,
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({ ...world, cohorts: undefined });

/** @type {Process<World>["draw"]} */
export function draw({ cohorts, features, components, risks, upgrades, night, alertness, stray }, random, part) {
  const releases = times(part === "sample" ? 420 : 1700, () => {
    const hour = random.int(0, 23);
    const places = /** @type {Set<number>} */ (new Set());
    while (places.size < WILLING) places.add(random.int(0, cohorts.length - 1));
    const willing = [...places].map((at) => {
      const isNight = (hour + cohorts[at].utc_offset - night.from + 48) % 24 < night.hours;
      const alert = alertness[at] * (isNight ? night.damping : 1);
      return { at, name: cohorts[at].name, behind: Math.floor(random.exponential(2.2)), alert };
    });
    const faults = /** @type {{ harm: number, seen_by: string[] }[]} */ ([]);
    const edits = times(random.int(3, 5), () => {
      const { name, feature } = components[random.zipf(components.length, 0.5)];
      const kind = random.pick(KINDS);
      if (random.chance(risks[kind])) {
        const isUpgrade = kind === upgrades.kind;
        const seeing = willing.filter(({ at, behind, alert }) => {
          const isExposed = isUpgrade ? behind >= upgrades.from : features[feature].users.includes(at);
          return random.chance(isExposed ? alert : alert * stray);
        });
        const harm = (isUpgrade ? upgrades : features[feature]).harm + random.int(-1, 1);
        if (seeing.length) faults.push({ harm, seen_by: seeing.map((cohort) => cohort.name) });
      }
      return [name, kind];
    });
    return { hour, edits, willing: willing.map(({ name, behind }) => [name, behind]), faults: random.shuffled(faults) };
  });
  return { cohorts, releases };
}
