// Gives the share of claims that get the audit's verdict.
export const entry = "src/check.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { pages, claims }) {
  submission.call("prepare", pages);
  const right = claims.filter(({ claim, passages, verdict }) => submission.call("check", claim, passages) === verdict);
  return { figure: right.length / claims.length };
}
