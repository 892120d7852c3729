let allFaults = [];

export function prepare(probes, faults) {
  allFaults = faults;
}

/** Checks one sign of the first fault that the runbook has for the alert. If it is absent, blames the second. */
export function next({ alert }, seen) {
  const [first, second] = allFaults.filter((fault) => fault.alerts.includes(alert));
  if (!seen.length) return { run: first.signs[0] };
  const [[, tripped]] = seen;
  return { fault: (tripped ? first : second).name };
}
