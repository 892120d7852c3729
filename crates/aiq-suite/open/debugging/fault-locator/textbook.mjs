// Ranks by the Ochiai coefficient.
let names;
let coverage;
let testCounts;

export function prepare(functions, tests) {
  names = functions.map(({ name }) => name);
  coverage = new Map(tests.map(({ name, covers }) => [name, covers]));
  testCounts = names.map(() => 0);
  for (const { covers } of tests) for (const at of covers) testCounts[at]++;
}

export function locate({ failed }) {
  const scores = new Float64Array(names.length);
  for (const [test] of failed) for (const at of coverage.get(test)) scores[at] += 1 / Math.sqrt(testCounts[at]);
  const ranking = [];
  while (ranking.length < 10) {
    let best = 0;
    for (let at = 1; at < scores.length; at++) if (scores[at] > scores[best]) best = at;
    ranking.push(names[best]);
    scores[best] = -1;
  }
  return ranking;
}
