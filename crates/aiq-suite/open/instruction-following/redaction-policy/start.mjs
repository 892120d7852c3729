// Takes the policy's action where it has one, and keeps the rest.
let rules = [];

export function prepare(policy) {
  rules = policy;
}

export function redact({ audience, spans }) {
  return spans.map(
    ([kind]) => rules.find((rule) => rule.kind === kind && rule.audience === audience)?.action ?? "keep",
  );
}
