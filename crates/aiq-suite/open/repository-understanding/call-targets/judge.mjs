// Counts the call sites that are resolved to the class that the trace shows.
export const entry = "src/resolve.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { classes, modules, sites }) {
  submission.call("prepare", classes, modules);
  const right = sites.filter(({ target, ...site }) => submission.call("resolve", site) === target).length;
  return { figure: right / sites.length };
}
