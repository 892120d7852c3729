// The mean reciprocal rank of the faulty function.
export const entry = "src/locate.mjs";
export const better = "higher";

const PLACES = 10;

/** @type {Judge["judge"]} */
export function judge(submission, { functions, tests, nights }) {
  submission.call("prepare", functions, tests);
  let earned = 0;
  for (const { faulty, ...night } of nights) {
    const ranking = submission.call("locate", night);
    const place = Array.isArray(ranking) ? ranking.slice(0, PLACES).indexOf(faulty) + 1 : 0;
    if (place) earned += 1 / place;
  }
  return { figure: earned / nights.length };
}
