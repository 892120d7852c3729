// Gives the share of facts that get the true value.
export const entry = "src/resolve.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { sources, attributes, facts }) {
  submission.call("prepare", sources, attributes);
  const right = facts.filter(({ truth, ...fact }) => submission.call("resolve", fact) === truth);
  return { figure: right.length / facts.length };
}
