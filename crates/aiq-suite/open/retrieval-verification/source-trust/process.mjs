// Many sources repeat one of a few unlisted feeds. The others look for themselves, well in some families of attributes
// and on some machines only. All lag, and so may give the value from before the last change.
import { byLevel, list, round, times } from "../../kit/common.mjs";

export const title = "Choose the true value among disagreeing sources";

const ATTRIBUTES = Object.entries({
  agent: "a7 a8 a9 a10",
  backup: "none hourly daily weekly",
  cipher: "aes chacha des none",
  cores: "c4 c8 c16 c32",
  database: "none mysql pg redis",
  disk: "hdd ssd nvme san",
  filesystem: "btrfs ext4 xfs zfs",
  firewall: "off audit basic strict",
  kernel: "k4 k5 k6 k7",
  licence: "free trial site seat",
  memory: "m8 m16 m32 m64",
  power: "single dual ups dc",
  proxy: "none http socks mesh",
  raid: "r0 r1 r5 r6",
  runtime: "go java node python",
  state: "live spare repair retired",
  system: "bsd linux unix windows",
  uplink: "g1 g10 g25 g100",
}).map(([name, values]) => ({ name, values: list(values) }));
const FIELDS = Object.entries({
  network: list("core dmz lab office"),
  hardware: list("blade cloud rack tower"),
  tier: list("gold silver bronze none"),
});
/** Days since the last change, each as likely as the others. */
const CHANGES = [10, 25, 60, 1000];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const familyCount = byLevel(level, [2, 3, 4, 4, 5]);
  const families = random.shuffled(ATTRIBUTES.map((_, at) => at % familyCount));
  const feeds = times(byLevel(level, [3, 3, 4, 4, 5]), () => ({
    skills: times(familyCount, () => round(random.real(0.05, 0.45))),
    lag: random.pick([0, 15, 30]),
  }));
  const [reachField, reachValues] = random.pick(FIELDS);
  const sources = random.words(byLevel(level, [80, 110, 140, 160, 180])).map((name, at) => {
    const feed = random.int(0, feeds.length - 1);
    const isCopier = at % 2 === 0;
    const strongest = random.int(0, familyCount - 1);
    return {
      name,
      feed,
      copies: times(familyCount, () => (isCopier && random.chance(0.85) ? 0.92 : 0)),
      skills: times(familyCount, (family) => (family === strongest || random.chance(0.35) ? 0.95 : 0.1)),
      lag: random.pick([0, 0, 0, 20, 60]),
      // It cannot reach these machines, and guesses.
      blindTo: random.chance(0.7) ? random.pick(reachValues) : "",
      coverage: round(random.real(0.02, 0.09) * (isCopier ? 1.5 : 1), 3),
    };
  });
  return { families, feeds, reachField, sources: random.shuffled(sources), changes: CHANGES };
}

/** @type {Process<World>["draw"]} */
export function draw({ families, feeds, reachField, sources }, random, part) {
  const facts = times(part === "sample" ? 700 : 3000, () => {
    const which = random.int(0, ATTRIBUTES.length - 1);
    const { name, values } = ATTRIBUTES[which];
    const family = families[which];
    const machine = Object.fromEntries(FIELDS.map(([field, options]) => [field, random.pick(options)]));
    const [truth, former] = random.shuffled(values);
    const changed = random.pick(CHANGES);
    const look = (/** @type {number} */ skill, /** @type {number} */ delay) =>
      !random.chance(skill) ? random.pick(values) : delay > changed ? former : truth;
    const fed = feeds.map(({ skills, lag }) => look(skills[family], lag));
    const covering = sources.filter(({ coverage }) => random.chance(coverage));
    const reports = random.shuffled(covering.length ? covering : [random.pick(sources)]).map((source) => {
      const age = random.int(0, 14);
      const skill = source.blindTo === machine[reachField] ? 0 : source.skills[family];
      return [
        source.name,
        random.chance(source.copies[family]) ? fed[source.feed] : look(skill, source.lag + age),
        age,
      ];
    });
    return { attribute: name, ...machine, reports, truth };
  });
  return { sources: sources.map(({ name }) => ({ name })), attributes: ATTRIBUTES, facts };
}
