// Adds up every cause of the work three ticks ahead, and covers the noise four times in five.
import known from "./known.mjs";

const DAY = 144;
const coming = new Map();
const expect = (tick, work) => coming.set(tick, (coming.get(tick) ?? 0) + work);

export function scale({ tick, work, uploads }) {
  for (const [name, format, megabytes] of uploads) {
    const [pipeline, gain] = known.customers[name];
    const { formats, waits } = known.pipelines[pipeline];
    const isHeld = waits.when === "large" ? megabytes > waits.above : waits.when === "night" && tick % DAY < 42;
    const { lag, weight } = formats[format];
    expect(tick + lag + (isHeld ? waits.ticks : 0), gain * weight * megabytes);
  }
  expect(tick + known.retry.lag, known.retry.gain * Math.max(0, work - known.retry.above));

  const then = tick + 3;
  const daily = 330 + 110 * Math.cos((2 * Math.PI * (then - known.peak)) / DAY);
  const timed = known.jobs.reduce((sum, job) => sum + (then % job.every === job.from ? job.work : 0), 0);
  return Math.round((daily + timed + (coming.get(then) ?? 0) + 0.84 * known.noise) / 10);
}
