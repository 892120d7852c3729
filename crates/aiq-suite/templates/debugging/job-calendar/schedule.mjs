import { dateOf, runsOn } from "./days.mjs";
import { DAY, instantsOf, localDay, MINUTE, shifted } from "./zone.mjs";

const LEAD = __LEAD__;

function resolve(job, zone, wall) {
  const instants = instantsOf(zone, wall);
  if (instants.length === 0) return job.gap === "shift" ? [shifted(zone, wall)] : [];
  if (job.overlap === "both") return instants;
  return job.overlap === "last" ? instants.slice(-1) : instants.slice(0, 1);
}

export function runsBetween(job, zone, from, to) {
  const first = localDay(zone, from) - 2;
  const last = localDay(zone, to) + 2;
  const runs = [];
  for (let day = first; day <= last; day += 1) {
    if (job.holidays.includes(dateOf(day))) continue;
    if (runsOn(job.days, day)) {
      for (const time of job.times) {
        const [hours, minutes] = time.split(":").map(Number);
        runs.push(...resolve(job, zone, day * DAY + (hours * 60 + minutes) * MINUTE));
      }
    }
  }
  const inside = [...new Set(runs)].filter((at) => from <= at && at < to);
  return inside.sort((one, other) => one - other).map((at) => ({ at, wake: at - LEAD }));
}
