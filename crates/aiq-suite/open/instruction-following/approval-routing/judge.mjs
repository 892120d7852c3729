// Counts the requests that get exactly the recorded approvals.
export const entry = "src/route.mjs";
export const better = "higher";

/** @type {Judge["judge"]} */
export function judge(submission, { policy, people, systems, absences, requests }) {
  submission.call("prepare", policy[0], people, systems, absences);
  let right = 0;
  for (const { approvals, ...request } of requests) {
    const reply = submission.call("route", request);
    const named = new Set(Array.isArray(reply) ? reply : []);
    if (named.size === approvals.length && [...named].every((name) => approvals.includes(name))) right++;
  }
  return { figure: right / requests.length };
}
