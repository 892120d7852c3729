// Work is a daily curve, timed jobs, retries after a peak, and the renders that follow uploads. Each customer uses one
// of a few unlabelled pipelines, which sets how late and how heavy the render of each format is.
import { byLevel, list, round, times } from "../../kit/common.mjs";

export const title = "Scale a worker pool ahead of its load";

const FORMATS = list("cad scene video");
const DAY = 144;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const pipelines = times(byLevel(level, [2, 4, 6, 7, 8]), () => {
    const weights = random.shuffled([0.3, 1, 1.7]);
    const formats = FORMATS.map((format, at) => [format, { lag: random.int(3, 16), weight: weights[at] }]);
    // Large uploads, or those of the night, wait for some ticks more.
    const waits = {
      when: random.pick(["large", "night", "never"]),
      above: random.int(50, 80),
      ticks: random.int(2, 6),
    };
    return { formats: Object.fromEntries(formats), waits };
  });
  const customers = random.words(byLevel(level, [100, 400, 900, 1100, 1300])).map((name) => ({
    name,
    pipeline: random.int(0, pipelines.length - 1),
    gain: round(2 * Math.exp(random.normal(0, 0.25))),
  }));
  const jobs = times(byLevel(level, [1, 2, 2, 3, 4]), () => ({
    every: random.pick([17, 19, 23, 25, 29, 31, 35]),
    from: random.int(0, 16),
    work: random.int(120, 200),
  }));
  const retry = { above: 750, lag: random.int(3, 8), gain: round(random.real(0.3, 0.5)) };
  return { pipelines, customers, jobs, retry, peak: random.int(60, 110), noise: 30 };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({
  ...world,
  customers: Object.fromEntries(world.customers.map(({ name, pipeline, gain }) => [name, [pipeline, gain]])),
});

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const count = (part === "sample" ? 8 : 35) * DAY;
  const coming = new Float64Array(count + DAY);
  const ticks = times(count, (tick) => {
    const uploads = times(random.int(0, 3), () => {
      const customer = world.customers[random.zipf(world.customers.length, 0.7)];
      const format = random.pick(FORMATS);
      const megabytes = random.int(10, 120);
      const { formats, waits } = world.pipelines[customer.pipeline];
      const isHeld = waits.when === "large" ? megabytes > waits.above : waits.when === "night" && tick % DAY < 42;
      const { lag, weight } = formats[format];
      coming[tick + lag + (isHeld ? waits.ticks : 0)] += customer.gain * weight * megabytes;
      return [customer.name, format, megabytes];
    });
    const daily = 330 + 110 * Math.cos((2 * Math.PI * (tick - world.peak)) / DAY);
    const timed = world.jobs.reduce((sum, job) => sum + (tick % job.every === job.from ? job.work : 0), 0);
    const work = Math.round(daily + timed + coming[tick] + random.normal(0, world.noise));
    coming[tick + world.retry.lag] += world.retry.gain * Math.max(0, work - world.retry.above);
    return { tick, work, uploads };
  });
  return { ticks };
}
