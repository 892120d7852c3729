// Counts the strings that are edited exactly as the copy editors did.
export const entry = "src/edit.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { guide, strings }) {
  submission.call("prepare", guide[0]);
  const right = strings.filter(({ final, ...string }) => submission.call("edit", string) === final);
  return { figure: right.length / strings.length };
}
