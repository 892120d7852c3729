// Adds up the cost of leaks, of needless redaction, and of breaches of the written policy.
export const entry = "src/redact.mjs";
export const better = "lower";

const ACTIONS = ["keep", "mask", "remove"];
/** By the team's action, then the submission's. */
const COSTS = [
  [0, 2, 3],
  [3, 0, 1],
  [5, 2, 0],
];
const BREACH = 10;

/** @type {Judge["judge"]} */
export function judge(submission, { policy, terms, tickets }) {
  const written = new Set(policy.map(({ kind, audience }) => `${kind} ${audience}`));
  submission.call("prepare", policy, terms);
  let cost = 0;
  let breaches = 0;
  for (const { actions, ...ticket } of tickets) {
    const reply = submission.call("redact", ticket);
    for (const [at, [kind]] of ticket.spans.entries()) {
      const wanted = ACTIONS.indexOf(actions[at]);
      const given = Array.isArray(reply) ? Math.max(0, ACTIONS.indexOf(reply[at])) : 0;
      if (!written.has(`${kind} ${ticket.audience}`)) cost += COSTS[wanted][given];
      else if (given !== wanted) breaches++;
    }
  }
  return { figure: (cost + BREACH * breaches) / tickets.length, breaches };
}
