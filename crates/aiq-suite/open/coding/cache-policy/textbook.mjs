// Drops the oldest entry among those with the fewest hits for the time that their class has held a place.
const entries = new Map();
const classes = new Map();

export function access({ key, time }, isFull) {
  const old = entries.get(key);
  if (old) {
    old.record.hits++;
    old.record.held += time - old.time;
  }
  const name = key.split("/")[1] + Boolean(old);
  if (!classes.has(name)) classes.set(name, { hits: 1, held: 500 });
  entries.set(key, { key, time, record: classes.get(name) });
  if (!isFull) return null;
  let worst;
  let least = Infinity;
  for (const entry of entries.values()) {
    const worth = entry.record.hits / entry.record.held / (1 + (time - entry.time) / 3000);
    if (worth < least) [worst, least] = [entry, worth];
  }
  worst.record.held += time - worst.time;
  entries.delete(worst.key);
  return worst.key;
}
