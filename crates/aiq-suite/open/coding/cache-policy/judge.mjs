export const entry = "src/policy.mjs";
export const better = "higher";

const CAPACITY = 30;

/** @type {Judge["judge"]} */
export async function judge(submission, { requests }) {
  const cache = new Set();
  let policy = submission;
  let hits = 0;
  let emptied = 0;
  for (const [at, request] of requests.entries()) {
    if (at && request.worker !== requests[at - 1].worker) {
      policy = await submission.another();
      cache.clear();
    }
    if (cache.has(request.key)) hits++;
    cache.add(request.key);
    const isFull = cache.size > CAPACITY;
    const dropped = policy.call("access", request, isFull);
    if (isFull && !cache.delete(dropped)) {
      cache.clear();
      emptied++;
    }
  }
  return { figure: hits / requests.length, emptied };
}
