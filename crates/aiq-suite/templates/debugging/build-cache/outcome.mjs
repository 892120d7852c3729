// An outcome is `{ value }` or `{ failure }`.

function canonical(value) {
  if (Array.isArray(value)) return value.map(canonical);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, canonical(value[key])]));
}

export function fingerprint(outcome) {
  return JSON.stringify(canonical(outcome));
}

export function capture(action) {
  try {
    return { value: action() };
  } catch (error) {
    return { failure: error.message };
  }
}

export function release(outcome) {
  if ("failure" in outcome) throw new Error(outcome.failure);
  return structuredClone(outcome.value);
}
