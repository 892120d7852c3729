// Works out what the team would do at each degree of leniency, and takes the action with the least expected cost.
import known from "./known.mjs";

const ACTIONS = ["keep", "mask", "remove"];
const COSTS = { keep: [0, 2, 3], mask: [3, 0, 1], remove: [5, 2, 0] };
const rules = new Map(known.policy.map((rule) => [`${rule.kind} ${rule.audience}`, rule]));

export function prepare() {}

export function redact(ticket) {
  const { barred, budget, removeFrom } = known.audiences[ticket.audience];
  const open = [];
  const actions = ticket.spans.map(([kind, text, section], at) => {
    const rule = rules.get(`${kind} ${ticket.audience}`);
    if (rule) return ticket.minor ? rule.for_minor : rule.action;
    const [circle, bits] = known.traits[text];
    if (!barred.includes(circle)) open.push({ at, bits: bits * known.sections[section] });
    return "remove";
  });
  const isGuarded = known.guarded.some((pairs) => pairs.every(([field, value]) => ticket[field] === value));
  let shown = 0;
  for (const { at, bits } of open.sort((a, b) => a.bits - b.bits)) {
    shown += bits;
    let [keep, mask, remove] = [0, 0, 0];
    for (const leniency of known.leniencies) {
      const fits = shown <= budget * leniency * (isGuarded ? known.guardedShare : 1);
      const costs = COSTS[fits ? "keep" : bits < removeFrom ? "mask" : "remove"];
      keep += costs[0];
      mask += costs[1];
      remove += costs[2];
    }
    actions[at] = ACTIONS[[keep, mask, remove].indexOf(Math.min(keep, mask, remove))];
  }
  return actions;
}
