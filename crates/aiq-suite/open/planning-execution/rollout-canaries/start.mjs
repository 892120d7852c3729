let seats = new Map();

export function prepare(cohorts) {
  seats = new Map(cohorts.map((cohort) => [cohort.name, cohort.seats]));
}

/** The smallest cohorts, where a fault troubles the fewest people. */
export function choose({ willing }) {
  const names = willing.map(([name]) => name);
  return names.sort((a, b) => seats.get(a) - seats.get(b)).slice(0, 3);
}
