export const entry = "src/policy.mjs";
export const better = "higher";

const CAPACITY = 40;

/** @type {Judge["judge"]} */
export function judge(submission, { requests }) {
  const cache = new Set();
  let hits = 0;
  let emptied = 0;
  for (const request of requests) {
    if (cache.has(request.key)) hits++;
    cache.add(request.key);
    const isFull = cache.size > CAPACITY;
    const dropped = submission.call("access", request, isFull);
    if (isFull && !cache.delete(dropped)) {
      cache.clear();
      emptied++;
    }
  }
  return { figure: hits / requests.length, emptied };
}
