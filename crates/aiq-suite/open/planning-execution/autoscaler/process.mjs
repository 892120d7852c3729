// Work is a daily curve, timed jobs, the delayed results of some counters and notices, and retries after a peak.
import { byLevel, list, round, times } from "../../kit/common.mjs";

export const title = "Scale a worker pool ahead of its load";

const COUNTERS = list("carts comments logins previews searches shares signups uploads");
const NOTICES = list("campaign digest import-batch price-change release");
const DAY = 144;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const counters = random.sample(COUNTERS, 6);
  const conditions = random.shuffled(["always", "hours", "excess", "pair", "weekdays"]);
  const leads = counters.slice(0, byLevel(level, [1, 2, 4, 5, 5])).map((counter, at) => ({
    counter,
    condition: conditions[at],
    lag: random.int(3, 14),
    gain: round(random.real(1.4, 2)),
    fromTick: random.int(0, DAY - 1),
    above: random.int(50, 80),
    partner: counters[5],
  }));
  const notices = random.sample(NOTICES, byLevel(level, [1, 2, 3, 3, 4])).map((name) => ({
    name,
    after: random.int(4, 30),
    ticks: random.int(2, 5),
    gain: round(random.real(2, 4)),
  }));
  const jobs = times(byLevel(level, [1, 2, 2, 3, 4]), () => ({
    every: random.pick([17, 19, 23, 25, 29, 31, 35]),
    from: random.int(0, 16),
    work: random.int(180, 300),
  }));
  const retry = { above: 950, lag: random.int(3, 8), gain: round(random.real(0.5, 0.7)) };
  return { counters: counters.toSorted(), leads, notices, jobs, retry, peak: random.int(60, 110), noise: 18 };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const count = (part === "sample" ? 14 : 35) * DAY;
  const coming = new Float64Array(count + DAY);
  const ticks = times(count, (tick) => {
    const level = () => Math.round(random.exponential(20) + (random.chance(0.15) ? random.real(60, 200) : 0));
    const counters = Object.fromEntries(world.counters.map((name) => [name, level()]));
    for (const lead of world.leads) {
      const value = counters[lead.counter];
      const counted = {
        always: value * 0.7,
        hours: (tick + lead.fromTick) % DAY < DAY / 2 ? value : 0,
        excess: 1.6 * Math.max(0, value - lead.above),
        pair: counters[lead.partner] > 20 ? value : 0,
        weekdays: tick % (7 * DAY) < 5 * DAY ? value : 0,
      }[lead.condition];
      coming[tick + lead.lag] += lead.gain * (counted ?? 0);
    }
    const posted = random.chance(0.035) ? random.pick(world.notices) : undefined;
    const notice = posted && { kind: posted.name, size: random.int(20, 100) };
    if (notice) times(posted.ticks, (at) => (coming[tick + posted.after + at] += posted.gain * notice.size));

    const daily = 420 + 150 * Math.cos((2 * Math.PI * (tick - world.peak)) / DAY);
    const timed = world.jobs.reduce((sum, job) => sum + (tick % job.every === job.from ? job.work : 0), 0);
    const work = Math.round(daily + timed + coming[tick] + random.normal(0, world.noise));
    coming[tick + world.retry.lag] += world.retry.gain * Math.max(0, work - world.retry.above);
    return { tick, work, counters, notice };
  });
  return { ticks };
}
