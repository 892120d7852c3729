// Naive Bayes on the runbook. It runs the probe that splits the suspects best for its time, until one stands out.
const LISTED = 0.8;
const UNLISTED = 0.15;
const MOST_PROBES = 7;
const byAlert = new Map();
let beliefs;

export function prepare(probes, faults) {
  for (const alert of new Set(faults.flatMap((fault) => fault.alerts))) {
    const suspects = faults.filter((fault) => fault.alerts.includes(alert));
    const tests = probes.map(({ name, seconds }) => {
      const tripping = [...suspects.keys()].filter((at) => suspects[at].signs.includes(name));
      return { name, seconds, tripping };
    });
    byAlert.set(alert, { suspects, tests: tests.filter((test) => test.tripping.length) });
  }
}

export function next({ alert }, seen) {
  const { suspects, tests } = byAlert.get(alert);
  if (seen.length) {
    const [name, tripped] = seen.at(-1);
    const ratio = tripped ? LISTED / UNLISTED : (1 - LISTED) / (1 - UNLISTED);
    const test = tests.find((it) => it.name === name);
    test.isRun = true;
    for (const at of test.tripping) beliefs[at] *= ratio;
  } else {
    beliefs = new Float64Array(suspects.length).fill(1);
    for (const test of tests) test.isRun = false;
  }
  let total = 0;
  let top = 0;
  for (let at = 0; at < beliefs.length; at++) {
    total += beliefs[at];
    if (beliefs[at] > beliefs[top]) top = at;
  }
  if (beliefs[top] > 0.45 * total || seen.length === MOST_PROBES) return { fault: suspects[top].name };
  let best = -1;
  let run;
  for (const { name, seconds, tripping, isRun } of tests) {
    if (isRun) continue;
    let share = 0;
    for (const at of tripping) share += beliefs[at] / total;
    const worth = (share * (1 - share)) / seconds;
    if (worth > best) [best, run] = [worth, name];
  }
  return { run };
}
