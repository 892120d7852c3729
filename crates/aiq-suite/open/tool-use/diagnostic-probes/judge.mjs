// Answers the submission's probes from each incident's record, and adds up what they and wrong diagnoses cost.
export const entry = "src/diagnose.mjs";
export const better = "lower";

const WRONG_SECONDS = 200;

/** @type {Judge["judge"]} */
export function judge(submission, { probes, faults, incidents }) {
  const costs = new Map(probes.map((probe) => [probe.name, probe.seconds]));
  submission.call("prepare", probes, faults);
  let seconds = 0;
  let wrong = 0;
  for (const { fault, tripped, ...incident } of incidents) {
    const seen = /** @type {[string, boolean][]} */ ([]);
    let reply = submission.call("next", incident, seen);
    while (costs.has(reply?.run) && !seen.some(([name]) => name === reply.run)) {
      seconds += costs.get(reply.run);
      seen.push([reply.run, tripped.includes(reply.run)]);
      reply = submission.call("next", incident, seen);
    }
    if (reply?.fault !== fault) wrong++;
  }
  const count = incidents.length;
  return { figure: (seconds + WRONG_SECONDS * wrong) / count, seconds: seconds / count, wrong: wrong / count };
}
