// Takes large cohorts that are at work, and that between them cover as many traits as they can.
const TRAITS = ["platform", "database", "login", "plan", "language"];
let byName;

export function prepare(cohorts) {
  byName = new Map(cohorts.map((cohort) => [cohort.name, cohort]));
}

export function choose({ hour, willing }) {
  const left = willing.map(([name]) => {
    const cohort = byName.get(name);
    const localHour = (hour + cohort.utc_offset + 24) % 24;
    return { cohort, worth: Math.log(cohort.seats) * (localHour >= 8 && localHour < 18 ? 1 : 0.6) };
  });
  const chosen = [];
  while (chosen.length < 3) {
    const { cohort } = left.sort((a, b) => a.worth - b.worth).pop();
    chosen.push(cohort.name);
    for (const other of left) {
      for (const trait of TRAITS) if (other.cohort[trait] === cohort[trait]) other.worth *= 0.9;
    }
  }
  return chosen;
}
