// Names the span whose own time is furthest above what its operation has taken so far, in standard deviations.
const history = new Map();

export function blame({ spans }) {
  const ownTimes = spans.map((span) => span[3]);
  const coveredUntil = spans.map((span) => span[2]);
  for (const [parent, , start, duration] of spans.slice(1).sort((a, b) => a[2] - b[2])) {
    ownTimes[parent] -= Math.max(0, start + duration - Math.max(start, coveredUntil[parent]));
    coveredUntil[parent] = Math.max(coveredUntil[parent], start + duration);
  }
  const scores = spans.map(([, operation], at) => {
    const value = Math.log(1 + ownTimes[at]);
    if (!history.has(operation)) history.set(operation, { count: 0, mean: value, squares: 1 });
    const past = history.get(operation);
    const excess = value - past.mean;
    const score = excess / Math.sqrt(past.squares / (past.count + 1));
    past.mean += excess / ++past.count;
    past.squares += excess * (value - past.mean);
    return score;
  });
  return spans[scores.indexOf(Math.max(...scores))][1].split(".")[0];
}
