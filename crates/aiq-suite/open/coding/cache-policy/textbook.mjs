// Most repeats come later than LRU can wait. So it admits only some of the newcomers, and holds those for longer.
const keys = new Set();

export function access({ key }, isFull) {
  if (isFull && Math.random() > 0.22) return key;
  keys.delete(key);
  keys.add(key);
  if (!isFull) return null;
  const [oldest] = keys;
  keys.delete(oldest);
  return oldest;
}
