// Plays each plan against the outage that the request met.
export const entry = "src/policy.mjs";
export const better = "lower";

const MOST_STEPS = 8;
const LONGEST_WAIT = 600;

/** @type {(steps: unknown[], failure: any) => number} */
function costOf(steps, { delay_cost, failover_cost, loss, back_after, standby_ok }) {
  let cost = 0;
  let waited = 0;
  for (const step of steps.slice(0, MOST_STEPS)) {
    if (step === "failover") return cost + failover_cost + (standby_ok ? 0 : loss);
    if (typeof step !== "number" || step < 0 || step > LONGEST_WAIT) break;
    waited += step;
    cost += 1 + step * delay_cost;
    if (back_after !== null && waited >= back_after) return cost;
  }
  return cost + loss;
}

/** @type {Judge["judge"]} */
export function judge(submission, { failures }) {
  let total = 0;
  for (const failure of failures) {
    const steps = submission.call("plan", { ...failure, back_after: undefined, standby_ok: undefined });
    total += costOf(Array.isArray(steps) ? steps : [], failure);
  }
  return { figure: total / failures.length };
}
