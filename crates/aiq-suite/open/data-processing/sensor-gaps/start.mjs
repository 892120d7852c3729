// Trusts each reading, and fills a gap with the last one that it saw.
let latest = [];

export function prepare(meters) {
  latest = meters.map(() => 0);
}

export function estimate({ readings }, ids) {
  latest = latest.map((reading, id) => readings[id] ?? reading);
  return ids.map((id) => latest[id]);
}
