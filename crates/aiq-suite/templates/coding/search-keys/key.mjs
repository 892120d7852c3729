export function keyOf(rules, code) {
  return rules.reduce((text, rule) => text.replaceAll(rule[0], rule[1]), code);
}

function isRule(rule) {
  if (!Array.isArray(rule) || rule.length !== 2) return false;
  if (!rule.every((text) => typeof text === "string" && /^[A-Z]{1,3}$/.test(text))) return false;
  return rule[0].length >= 2 && [0, 1].includes(rule[0].length - rule[1].length);
}

/** Throws unless the rules are well formed, fit the slots and give every key. */
export function verify(rules, { slots, entries }) {
  if (!Array.isArray(rules) || !rules.every(isRule)) throw new Error("a rule is malformed");
  if (rules.length > slots) throw new Error(`${rules.length} rules for ${slots} slots`);
  const wrong = entries.filter(([code, key]) => keyOf(rules, code) !== key);
  if (wrong.length > 0) throw new Error(`${wrong.length} keys are wrong, such as that of ${wrong[0][0]}`);
  return true;
}
