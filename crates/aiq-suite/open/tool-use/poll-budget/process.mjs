// Besides chance, feeds update when a source fires, each after a lag of its own. A source is an unseen upstream that
// releases at about the same time on its working days, a cron job, or a timer that starts afresh each day.
import { byLevel, round, sum, times } from "../../kit/common.mjs";

export const title = "Poll the feeds that are about to update";

const SLOTS = 48;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const names = random.words(byLevel(level, [120, 180, 240, 270, 300])).sort();
  const anyFeed = () => random.int(0, names.length - 1);
  const rates = names.map(() => round(random.chance(0.06) ? random.real(0.07, 0.14) : random.real(0.005, 0.035), 3));
  const everyDay = () => times(7, () => 1);
  const workingDays = () => {
    const off = random.pick([[], [], [5, 6], [5, 6], [4, 5], random.sample([0, 1, 2, 3, 4, 5, 6], 3)]);
    return times(7, (weekday) => (off.some((day) => day === weekday) ? 0.05 : 0.9));
  };

  // A source fires in slot `first + k` in proportion to `shape[k]`. A link is a feed, its lag, and its chance.
  const upstreams = times(byLevel(level, [12, 19, 26, 30, 34]), () => {
    const reach = random.int(4, 9);
    const followers = random.sample(names.keys(), random.int(10, 20));
    return {
      byWeekday: workingDays(),
      first: random.int(0, SLOTS - 2 * reach - 6),
      shape: times(2 * reach + 1, (at) => reach + 2 - Math.abs(at - reach)),
      links: followers.map((feed) => [feed, random.int(0, 11), round(random.real(0.35, 0.85))]),
    };
  });
  const cronJobs = times(byLevel(level, [20, 30, 40, 45, 50]), () => {
    const period = random.pick([12, 24, 48, 48]);
    const [feed, chance] = [anyFeed(), round(random.real(0.2, 0.55))];
    const links = times(SLOTS / period, (run) => [feed, run * period, chance]);
    return { byWeekday: workingDays(), first: random.int(0, period - 1), shape: [1], links };
  });
  const timers = times(byLevel(level, [5, 8, 12, 14, 16]), () => {
    const period = random.int(5, 13);
    const [feed, chance] = [anyFeed(), round(random.real(0.55, 0.8))];
    const links = times(Math.ceil(SLOTS / period), (run) => [feed, run * period, chance]);
    return { byWeekday: everyDay(), first: 0, shape: times(period, () => 1), links };
  });
  const sources = [...upstreams, ...cronJobs, ...timers];

  const daily = rates.map((rate) => rate * SLOTS);
  for (const { byWeekday, links } of sources) {
    for (const [feed, , chance] of links) daily[feed] += (chance * sum(byWeekday)) / 7;
  }
  const feeds = names.map((name, at) => ({ name, perDay: Math.ceil(daily[at] * Math.exp(random.normal(0, 0.3))) }));
  return { feeds, rates, sources };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ rates, sources }) => ({ rates, sources });

/** @type {Process<World>["draw"]} */
export function draw({ feeds, rates, sources }, random, part) {
  const days = times(part === "sample" ? 21 : 28, (day) => {
    const weekday = day % 7;
    const slots = rates.map((rate) => {
      const list = [];
      for (let time = random.exponential(1 / rate); time < SLOTS; time += random.exponential(1 / rate)) {
        list.push(Math.floor(time));
      }
      return list;
    });
    for (const { byWeekday, first, shape, links } of sources) {
      if (!random.chance(byWeekday[weekday])) continue;
      const fired = first + random.weighted(shape);
      for (const [feed, lag, chance] of links) {
        if (fired + lag < SLOTS && random.chance(chance)) slots[feed].push(fired + lag);
      }
    }
    const updates = /** @type {Record<string, number[]>} */ ({});
    slots.forEach((list, at) => {
      if (list.length) updates[feeds[at].name] = [...new Set(list)].sort((a, b) => a - b);
    });
    return { weekday, updates };
  });
  return { feeds, days };
}
