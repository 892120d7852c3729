// Adds up the harm of the faults that the chosen cohorts see.
export const entry = "src/canaries.mjs";
export const better = "higher";

const CANARIES = 3;

/** @type {Judge["judge"]} */
export function judge(submission, { cohorts, releases }) {
  submission.call("prepare", cohorts);
  let caught = 0;
  let total = 0;
  for (const { faults, ...release } of releases) {
    const reply = submission.call("choose", release);
    const unused = new Set(release.willing.map((/** @type {[string, number]} */ [name]) => name));
    const chosen = (Array.isArray(reply) ? reply : []).filter((name) => unused.delete(name)).slice(0, CANARIES);
    for (const { harm, seen_by } of faults) {
      total += harm;
      if (chosen.some((name) => seen_by.includes(name))) caught += harm;
    }
  }
  return { figure: caught / total };
}
