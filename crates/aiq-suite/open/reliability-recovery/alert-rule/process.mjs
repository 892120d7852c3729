// Episodes shift the logarithms of a service's measures in one of a few patterns. Which patterns hurt customers depends
// on the service's unlabelled build, and so do the harmless shifts that follow events.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Make an alert fire for real incidents alone";

const EVENTS = list("backup deploy failover flag-change reindex");
/** The noise of the logarithms of `requests`, the share of `errors`, `latency` and `queue`. */
const NOISE = [0.1, 0.25, 0.15, 0.25];
const PAIRS = ["01", "02", "03", "12", "13", "23"];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  /** Shifts two of the measures by about so many times their noise. Requests fall, and the others rise. */
  const shift = (/** @type {string} */ pair, /** @type {number} */ size) =>
    NOISE.map((noise, at) => round(pair.includes(`${at}`) ? (at ? size : -size) * noise * random.real(0.9, 1.1) : 0));
  const events = random.sample(EVENTS, byLevel(level, [1, 2, 3, 4, 5]));
  const builds = times(byLevel(level, [2, 4, 6, 7, 8]), () => ({
    hurts: random.shuffled(PAIRS.map((_, at) => at < 3)),
    events: events.map(() => ({
      after: random.int(0, 4),
      ticks: random.int(3, 6),
      shift: shift(random.pick(PAIRS), 3),
    })),
  }));
  const names = SERVICES.flatMap((service) => [`${service}-api`, `${service}-jobs`]);
  const services = random.sample(names, byLevel(level, [30, 55, 80, 88, 96])).map((name, at) => {
    const build = random.int(0, builds.length - 1);
    return {
      name,
      build,
      hurts: builds[build].hurts.map((usual) => usual !== random.chance(0.15)),
      base: [random.real(8.5, 9.5), random.real(-5, -4), random.real(4, 6), random.real(3.5, 5)].map((it) => round(it)),
      upstream: at > 5 && random.chance(0.5) ? random.int(0, 5) : -1,
    };
  });
  return {
    services,
    builds,
    events,
    patterns: PAIRS.map((pair) => shift(pair, 2.6)),
    // The share of an upstream service's unusual latency that shows in a service's own, a tick later.
    echo: round(random.real(0.7, 1)),
    noise: NOISE,
    begins: 0.1,
    ends: 0.3,
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const states = world.services.map(() => ({ pattern: -1, began: world.events.map(() => -99), excess: 0 }));
  const readings = times(Math.round((part === "sample" ? 3200 : 12000) / states.length), (tick) => {
    const excesses = states.map((state) => state.excess);
    return world.services.map((service, at) => {
      const state = states[at];
      if (state.pattern >= 0) state.pattern = random.chance(world.ends) ? -1 : state.pattern;
      else if (random.chance(world.begins)) state.pattern = random.int(0, PAIRS.length - 1);
      const event = random.chance(0.06) ? random.int(0, world.events.length - 1) : -1;
      if (event >= 0) state.began[event] = tick;

      const causes = world.builds[service.build].events.filter(({ after, ticks }, which) => {
        const age = tick - state.began[which] - after;
        return age >= 0 && age < ticks;
      });
      const shifts = causes.map((cause) => cause.shift);
      if (state.pattern >= 0) shifts.push(world.patterns[state.pattern]);
      const unusual = NOISE.map((noise, it) => shifts.reduce((sum, shift) => sum + shift[it], random.normal(0, noise)));
      unusual[2] += world.echo * (excesses[service.upstream] ?? 0);
      state.excess = unusual[2];
      const [requests, share, latency, queue] = unusual.map((it, which) => Math.exp(it + service.base[which]));
      return {
        tick,
        service: service.name,
        requests: Math.round(requests),
        errors: Math.ceil(requests * share),
        latency: Math.ceil(latency),
        queue: Math.ceil(queue),
        event: world.events[event],
        incident: service.hurts[state.pattern] || undefined,
      };
    });
  });
  return { readings: readings.flat() };
}
