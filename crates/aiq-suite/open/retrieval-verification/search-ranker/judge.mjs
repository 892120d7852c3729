// Gives the mean reciprocal rank of the article that helped.
export const entry = "src/rank.mjs";
export const better = "higher";

const SHOWN = 5;

/** @type {Judge["judge"]} */
export function judge(submission, { articles, queries }) {
  submission.call("prepare", articles);
  let earned = 0;
  for (const { helped_by, ...query } of queries) {
    const ranked = submission.call("rank", query);
    const place = Array.isArray(ranked) ? ranked.slice(0, SHOWN).indexOf(helped_by) : -1;
    if (place >= 0) earned += 1 / (place + 1);
  }
  return { figure: earned / queries.length };
}
