let manuals = new Map();

export function prepare(parts, procedures) {
  manuals = new Map(procedures.map(({ name, manual }) => [name, manual]));
}

/** What the manuals list for the planned jobs. */
export function order({ jobs }) {
  const quantities = {};
  for (const [procedure] of jobs) {
    for (const [part, units] of Object.entries(manuals.get(procedure))) {
      quantities[part] = (quantities[part] ?? 0) + units;
    }
  }
  return quantities;
}
