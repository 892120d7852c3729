// The mean cost of the decisions.
export const entry = "src/triage.mjs";
export const better = "lower";

const ACTIONS = ["retry", "quarantine", "blame"];
/** @type {Record<string, number[]>} */
const COSTS = { flake: [0, 25, 40], outside: [30, 0, 40], change: [35, 60, 0] };
const BAD_REPLY = 60;

/** @type {Judge["judge"]} */
export function judge(submission, { runs }) {
  let total = 0;
  for (const { cause, ...run } of runs) {
    total += COSTS[cause][ACTIONS.indexOf(submission.call("triage", run))] ?? BAD_REPLY;
  }
  return { figure: total / runs.length };
}
