const DAY = 86_400;
const WEEK = ["Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"];
const dayOfMonth = (day) => new Date(day * DAY * 1000).getUTCDate();
const dayNumber = (date) => Date.parse(date) / 1000 / DAY;

function isDue({ days, holidays }, day) {
  if (holidays.map(dayNumber).includes(day)) return false;
  if (days.weekdays) return days.weekdays.includes(WEEK[day % 7]);
  if (days.every) return day >= dayNumber(days.since) && (day - dayNumber(days.since)) % days.every === 0;
  if (days.monthDay < 0) return dayOfMonth(day - days.monthDay) === 1;
  return dayOfMonth(day) === days.monthDay || (dayOfMonth(day) < days.monthDay && dayOfMonth(day + 1) === 1);
}

/** Walks the spans in which the offset is constant, and decides gaps and overlaps at their edges. */
export function runsBetween(job, zone, from, to) {
  const spans = [[-Infinity, zone.offset], ...zone.changes, [Infinity, 0]];
  const runs = new Set();
  for (let day = Math.floor(from / DAY) - 3; day < to / DAY + 3; day += 1) {
    for (const time of isDue(job, day) ? job.times : []) {
      const wall = day * DAY + time.slice(0, 2) * 3600 + time.slice(3) * 60;
      for (let span = 0; span + 1 < spans.length; span += 1) {
        const [[start, offset], [end, nextOffset]] = spans.slice(span);
        const at = wall - offset * 60;
        const again = wall - nextOffset * 60 >= end;
        const repeat = span > 0 && wall - spans[span - 1][1] * 60 < start;
        if (at >= end && !again && job.gap === "shift") {
          // #if TO_CHANGE
          runs.add(end);
          // #else
          runs.add(at);
          // #end
        }
        const passedOver = (again && job.overlap === "last") || (repeat && job.overlap === "first");
        if (start <= at && at < end && !passedOver) runs.add(at);
      }
    }
  }
  return [...Float64Array.from(runs).sort()].filter((at) => at >= from && at < to).map((at) => ({ wake: at - __LEAD__, at }));
}
