// Adds up every cause of the work three ticks ahead, and covers the noise four times in five.
import known from "./known.mjs";

const DAY = 144;
const coming = [];
const expect = (tick, work) => (coming[tick] = (coming[tick] ?? 0) + work);

export function scale({ tick, work, counters, notice }) {
  for (const lead of known.leads) {
    const value = counters[lead.counter];
    const counted = {
      always: value * 0.7,
      hours: (tick + lead.fromTick) % DAY < DAY / 2 ? value : 0,
      excess: 1.6 * Math.max(0, value - lead.above),
      pair: counters[lead.partner] > 20 ? value : 0,
      weekdays: tick % (7 * DAY) < 5 * DAY ? value : 0,
    }[lead.condition];
    expect(tick + lead.lag, lead.gain * counted);
  }
  const posted = known.notices.find(({ name }) => name === notice?.kind);
  for (let at = 0; at < (posted?.ticks ?? 0); at++) expect(tick + posted.after + at, posted.gain * notice.size);
  expect(tick + known.retry.lag, known.retry.gain * Math.max(0, work - known.retry.above));

  const then = tick + 3;
  const daily = 420 + 150 * Math.cos((2 * Math.PI * (then - known.peak)) / DAY);
  const timed = known.jobs.reduce((sum, job) => sum + (then % job.every === job.from ? job.work : 0), 0);
  return Math.round((daily + timed + (coming[then] ?? 0) + 0.84 * known.noise) / 10);
}
