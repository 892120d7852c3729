// The keys in the cache, from the least recently used.
const keys = new Set();

export function access(request, isFull) {
  keys.delete(request.key);
  keys.add(request.key);
  if (!isFull) return null;
  const [oldest] = keys;
  keys.delete(oldest);
  return oldest;
}
