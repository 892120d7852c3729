// Counts the CI runs that the submission's batches take.
export const entry = "src/batch.mjs";
export const better = "lower";

const asArray = (/** @type {unknown} */ value) => (Array.isArray(value) ? value : []);

/** @type {Judge["judge"]} */
export function judge(submission, { queues }) {
  let runs = 0;
  for (const { changes, broken, conflicts } of queues) {
    const waiting = new Set(changes.keys());
    for (const named of asArray(submission.call("split", changes))) {
      const batch = asArray(named).filter((place) => waiting.delete(place));
      const holds = (/** @type {number} */ place) => batch.includes(place);
      const fails = broken.some(holds) || conflicts.some((/** @type {number[]} */ pair) => pair.every(holds));
      if (batch.length) runs += fails && batch.length > 1 ? 1 + batch.length : 1;
    }
    runs += waiting.size;
  }
  return { figure: runs / queues.length };
}
