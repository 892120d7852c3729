// Incidents shift the logarithms of a service's measures a little, and harmless causes shift them by as much or more.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Make an alert fire for real incidents alone";

const EVENTS = list("backup deploy failover flag-change reindex");
const DAY = 288;
/** The noise of the logarithms of `requests`, the share of `errors`, `latency` and `queue`. */
const NOISE = [0.1, 0.25, 0.15, 0.25];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  /** Shifts two of the measures by about so many times their noise. Requests fall, and the others rise. */
  const shift = (/** @type {number} */ size) => {
    const moved = random.sample([0, 1, 2, 3], 2);
    return NOISE.map((noise, at) =>
      round(moved.includes(at) ? (at ? 1 : -1) * noise * size * random.real(0.8, 1.2) : 0),
    );
  };
  const services = random.sample(SERVICES, 5).map((name, at) => ({
    name,
    base: [random.real(8.5, 9.5), random.real(-5, -4), random.real(4, 6), random.real(3.5, 5)].map((it) => round(it)),
    peak: random.int(0, DAY - 1),
    // Latency and the queue follow the day's traffic.
    byLoad: [1, 0, round(random.real(0, 0.8)), round(random.real(0.3, 1.2))],
    // A job that no event announces.
    job: { every: random.pick([36, 48, 72]), from: random.int(0, 24), ticks: random.int(4, 8), shift: shift(3.5) },
    upstream: at && level > 1 ? random.int(0, at - 1) : -1,
  }));
  const events = random
    .sample(EVENTS, byLevel(level, [1, 2, 3, 4, 5]))
    .map((name) => ({ name, after: random.int(0, 6), ticks: random.int(3, 7), shift: shift(3.5) }));
  return {
    services,
    events,
    incidents: times(byLevel(level, [2, 2, 3, 3, 4]), () => shift(2.2)),
    // The share of an upstream service's unusual latency that shows in a service's own, a tick later.
    echo: round(random.real(0.7, 1)),
    noise: NOISE,
    begins: 0.035,
    ends: 0.2,
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const states = world.services.map(() => ({ incident: -1, began: world.events.map(() => -99), excess: 0 }));
  const readings = times((part === "sample" ? 4 : 8) * DAY, (tick) => {
    const excesses = states.map((state) => state.excess);
    return world.services.map((service, at) => {
      const state = states[at];
      if (state.incident >= 0) state.incident = random.chance(world.ends) ? -1 : state.incident;
      else if (random.chance(world.begins)) state.incident = random.int(0, world.incidents.length - 1);
      const event = random.chance(0.05) ? random.int(0, world.events.length - 1) : -1;
      if (event >= 0) state.began[event] = tick;

      const isWithin = (/** @type {number} */ age, /** @type {number} */ ticks) => age >= 0 && age < ticks;
      const causes = world.events.filter((it, which) => isWithin(tick - state.began[which] - it.after, it.ticks));
      const shifts = causes.map((cause) => cause.shift);
      if (isWithin((tick % service.job.every) - service.job.from, service.job.ticks)) shifts.push(service.job.shift);
      if (state.incident >= 0) shifts.push(world.incidents[state.incident]);
      const load = 0.5 * Math.cos((2 * Math.PI * (tick - service.peak)) / DAY);
      const unusual = NOISE.map((noise, it) => shifts.reduce((sum, shift) => sum + shift[it], random.normal(0, noise)));
      unusual[2] += world.echo * (excesses[service.upstream] ?? 0);
      state.excess = unusual[2];
      const [requests, share, latency, queue] = unusual.map((it, which) =>
        Math.exp(it + service.base[which] + load * service.byLoad[which]),
      );
      return {
        tick,
        service: service.name,
        requests: Math.round(requests),
        errors: Math.ceil(requests * share),
        latency: Math.ceil(latency),
        queue: Math.ceil(queue),
        event: world.events[event]?.name,
        incident: state.incident >= 0 || undefined,
      };
    });
  });
  return { readings: readings.flat() };
}
