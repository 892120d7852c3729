const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const DAY_MS = 86_400_000;

/** `YYYY-MM-DD` for a count of days since 1970. */
export function dateOf(day) {
  const date = new Date(day * DAY_MS);
  const parts = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

export function runsOn(days, day) {
  const date = new Date(day * DAY_MS);
  if (days.weekdays) return days.weekdays.includes(WEEKDAYS[date.getUTCDay()]);
  if (days.every) {
    const elapsed = day - Date.parse(days.since) / DAY_MS;
    return elapsed >= 0 && elapsed % days.every === 0;
  }
  const length = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate();
  return date.getUTCDate() === (days.monthDay < 0 ? length + 1 + days.monthDay : Math.min(days.monthDay, length));
}
