// Water runs down a tree of pipes, which one pump rewires in part. Each meter has customers of one unlabelled kind, and
// errs by its batch, by itself, with the temperature and, for one make, under high pressure.
import { byLevel, round, times } from "../../kit/common.mjs";

export const title = "Fill in and correct the readings of water meters";

const DIAMETERS = [300, 150, 80];
/** The deviation of what a meter's own customers draw, as a share of their usual demand. */
const SPREAD = 0.35;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const mains = byLevel(level, [6, 9, 12, 14, 16]);
  const kinds = times(byLevel(level, [3, 4, 6, 7, 8]), () => {
    const [daily, twice] = [random.real(0, 24), random.real(0, 12)];
    const wave = (/** @type {number} */ turns) => Math.cos(2 * Math.PI * turns);
    return {
      byHour: times(24, (hour) => round(Math.exp(0.2 * wave((hour - daily) / 24) + 0.15 * wave((hour - twice) / 12)))),
      weekend: round(Math.exp(random.normal(0, 0.15))),
      perDegree: round(random.real(-0.004, 0.012), 4),
    };
  });
  const makes = random
    .words(5)
    .map((name) => ({ name, noise: random.real(0.02, 0.06), perDegree: round(random.normal(0, 0.006), 4) }));
  const batches = times(mains * 2, (at) => ({
    name: `b${101 + at}`,
    make: at % makes.length,
    bias: random.normal(0, 0.08),
  }));
  const masts = times(mains, () => ({ x: random.int(0, 1000), y: random.int(0, 1000) }));
  const ids = random.shuffled(times(mains * 13, (at) => at));
  const spots = ids.map((id, at) => ({
    id,
    tier: Number(at >= mains) + Number(at >= mains * 5),
    x: random.int(0, 1000),
    y: random.int(0, 1000),
  }));
  /** @type {<T extends { x: number, y: number }>(places: T[], to: { x: number, y: number }) => T[]} */
  const nearest = (places, { x, y }) =>
    places.toSorted((a, b) => Math.hypot(a.x - x, a.y - y) - Math.hypot(b.x - x, b.y - y));
  // Each meter comes after those that can feed it.
  const meters = spots.map((spot) => {
    const feeders = nearest(
      spots.filter(({ tier }) => tier === spot.tier - 1),
      spot,
    );
    const [feeder = -1, spare = -1] = random.sample(feeders.slice(0, 5), 2).map((it) => spots.indexOf(it));
    const batch = random.pick(batches);
    const demand = Math.round(200 * Math.exp(random.normal(0, 0.4)) * (spot.tier === 2 ? 1 : 0.4));
    return {
      ...spot,
      feeders: [feeder, random.chance(0.25) ? spare : feeder],
      kind: random.int(0, kinds.length - 1),
      demand,
      load: demand,
      rated: 0,
      noise: 0,
      make: batch.make,
      batch: batch.name,
      gain: round(Math.exp(batch.bias + random.normal(0, 0.08)), 3),
      gateway: masts.indexOf(nearest(masts, spot)[0]),
      silence: round(random.real(0.05, 0.5)),
    };
  });
  for (const meter of meters.toReversed()) {
    if (meter.tier) for (const feeder of meter.feeders) meters[feeder].load += meter.load / 2;
    meter.rated = 50 * Math.ceil((meter.load * random.real(1.5, 2.5)) / 50);
    meter.noise = round(meter.load * makes[meter.make].noise);
  }
  const slip = {
    make: random.int(0, makes.length - 1),
    fromPressure: random.int(42, 50),
    gain: round(random.real(0.65, 0.75)),
  };
  return { meters, kinds, makes, slip, pump: random.int(0, 3), gateways: masts.length, spread: SPREAD };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({
  ...world,
  meters: world.meters.map(({ id, feeders, kind, demand, noise, make, gain }) => ({
    id,
    feeders,
    kind,
    demand,
    noise,
    make,
    gain,
  })),
});

/** @type {Process<World>["draw"]} */
export function draw({ meters, kinds, makes, slip, pump, gateways }, random, part) {
  const upstream = [...meters.entries()].reverse();
  const snapshots = times(part === "sample" ? 270 : 300, () => {
    const [hour, weekday, temperature, pressure] = [
      random.int(0, 23),
      random.int(0, 6),
      random.int(-2, 32),
      random.int(30, 60),
    ];
    const pumps = times(4, () => random.int(0, 1));
    const isDown = times(gateways, () => random.chance(0.15));
    const warmth = temperature - 15;
    const levels = kinds.map((it) => it.byHour[hour] * (weekday >= 5 ? it.weekend : 1) * (1 + it.perDegree * warmth));
    const flows = meters.map(({ demand, kind }) => demand * Math.max(0, random.normal(levels[kind], SPREAD)));
    const readings = /** @type {(number | null)[]} */ (meters.map(() => null));
    for (const [at, meter] of upstream) {
      if (meter.tier) flows[meter.feeders[pumps[pump]]] += flows[at];
      if (isDown[meter.gateway] || random.chance(meter.silence)) continue;
      const slipping = meter.make === slip.make && pressure >= slip.fromPressure ? slip.gain : 1;
      const gain = meter.gain * slipping * (1 + makes[meter.make].perDegree * warmth);
      readings[meter.id] = Math.max(0, Math.round(gain * random.normal(flows[at], meter.noise)));
    }
    const checked = /** @type {Set<number>} */ (new Set());
    while (checked.size < (part === "sample" ? 2 : 9)) checked.add(random.int(0, meters.length - 1));
    const checks = [...checked].map((at) => [meters[at].id, Math.round(flows[at])]);
    return { hour, weekday, temperature, pressure, pumps, readings, checks };
  });
  const listed = meters.map(({ id, x, y, tier, rated, make, batch, gateway }) => ({
    id,
    x,
    y,
    diameter: DIAMETERS[tier],
    rated,
    make: makes[make].name,
    batch,
    gateway: `g${gateway + 1}`,
  }));
  return { meters: listed.sort((a, b) => a.id - b.id), snapshots };
}
