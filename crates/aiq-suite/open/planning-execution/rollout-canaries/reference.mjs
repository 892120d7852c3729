// Works out each cohort's chance of seeing each edit's fault, and finds the three that are expected to miss least.
import known from "./known.mjs";

const { features, risks, upgrades, night, alertness, stray } = known;
const featureOf = new Map(known.components.map(({ name, feature }) => [name, features[feature]]));
let byName;

export function prepare(cohorts) {
  byName = new Map(cohorts.map(({ name, utc_offset }, at) => [name, { at, utc_offset }]));
}

export function choose({ hour, edits, willing }) {
  const faults = edits.map(([component, kind]) => (kind === upgrades.kind ? upgrades : featureOf.get(component)));
  const harms = edits.map(([, kind], edit) => risks[kind] * faults[edit].harm);
  const misses = willing.map(([name, behind]) => {
    const { at, utc_offset } = byName.get(name);
    const isNight = (hour + utc_offset - night.from + 48) % 24 < night.hours;
    const alert = alertness[at] * (isNight ? night.damping : 1);
    return faults.map((fault) => {
      const isExposed = fault === upgrades ? behind >= upgrades.from : fault.users.includes(at);
      return 1 - (isExposed ? alert : alert * stray);
    });
  });
  let best;
  let least = Infinity;
  for (let first = 0; first < willing.length; first++) {
    for (let second = 0; second < first; second++) {
      for (let third = 0; third < second; third++) {
        let missed = 0;
        for (let edit = 0; edit < harms.length; edit++) {
          missed += harms[edit] * misses[first][edit] * misses[second][edit] * misses[third][edit];
        }
        if (missed >= least) continue;
        least = missed;
        best = [first, second, third];
      }
    }
  }
  return best.map((at) => willing[at][0]);
}
