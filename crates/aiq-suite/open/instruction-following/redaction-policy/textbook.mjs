// Applies the written policy, and masks all but the commonest third of the other terms.
let rules;
let common;

export function prepare(policy, terms) {
  rules = new Map(policy.map((rule) => [`${rule.kind} ${rule.audience}`, rule]));
  const ranked = terms.toSorted((a, b) => b.customers - a.customers);
  common = new Set(ranked.slice(0, terms.length / 3).map((term) => term.text));
}

export function redact({ audience, minor, spans }) {
  return spans.map(([kind, text]) => {
    const rule = rules.get(`${kind} ${audience}`);
    if (rule) return minor ? rule.for_minor : rule.action;
    return common.has(text) ? "keep" : "mask";
  });
}
