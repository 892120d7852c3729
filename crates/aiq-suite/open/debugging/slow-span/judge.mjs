// The share of traces for which the right service is named.
export const entry = "src/blame.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { traces }) {
  let right = 0;
  for (const { culprit, ...trace } of traces) {
    if (submission.call("blame", trace) === culprit) right++;
  }
  return { figure: right / traces.length };
}
