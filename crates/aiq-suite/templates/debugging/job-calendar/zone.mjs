export const MINUTE = 60;
export const DAY = 24 * 60 * MINUTE;

// A wall time is a local date and time, written as the Unix seconds that it would be in UTC.
const REACH = 2 * DAY;

export function offsetAt(zone, instant) {
  let offset = zone.offset;
  for (const [at, next] of zone.changes) {
    if (instant >= at) offset = next;
  }
  return offset;
}

/** The local date, in days since 1970. */
export const localDay = (zone, instant) => Math.floor((instant + offsetAt(zone, instant) * MINUTE) / DAY);

/** The instants at which clocks show a wall time, earliest first. */
export function instantsOf(zone, wall) {
  const offsets = new Set([offsetAt(zone, wall - REACH), offsetAt(zone, wall + REACH)]);
  const fitting = [...offsets].filter((offset) => offsetAt(zone, wall - offset * MINUTE) === offset);
  const instants = fitting.map((offset) => wall - offset * MINUTE);
  return instants.sort((one, other) => one - other);
}

/** The instant that stands in for a wall time that never happens. */
export function shifted(zone, wall) {
  const unchanged = wall - offsetAt(zone, wall - REACH) * MINUTE;
  // #if TO_CHANGE
  const change = zone.changes.findLast(([at]) => at <= unchanged);
  if (change) return change[0];
  // #end
  return unchanged;
}
