// Merges by average linkage on the cosine of stacks, in which rare frames and inner frames weigh more.
const LEAST_SIMILARITY = 0.25;

export function bucket(reports) {
  const counts = new Map();
  for (const { stack } of reports) for (const frame of stack) counts.set(frame, (counts.get(frame) ?? 0) + 1);
  const holders = new Map([...counts.keys()].map((frame) => [frame, []]));
  reports.forEach(({ stack }, at) => {
    const weights = stack.map((frame, depth) => Math.log((reports.length + 1) / counts.get(frame)) * 0.8 ** depth);
    const length = Math.hypot(...weights);
    stack.forEach((frame, depth) => holders.get(frame).push({ at, weight: weights[depth] / length }));
  });
  const totals = reports.map(() => new Float64Array(reports.length));
  for (const all of holders.values())
    for (const a of all) for (const b of all) totals[a.at][b.at] += a.weight * b.weight;

  let labels = reports.map((_, at) => at);
  const sizes = reports.map(() => 1);
  for (;;) {
    let best = LEAST_SIMILARITY;
    let pair;
    for (let a = 0; a < sizes.length; a++) {
      for (let b = 0; sizes[a] && b < a; b++) {
        if (!sizes[b] || totals[a][b] <= best * sizes[a] * sizes[b]) continue;
        best = totals[a][b] / (sizes[a] * sizes[b]);
        pair = [a, b];
      }
    }
    if (!pair) return labels;
    const [kept, merged] = pair;
    for (let at = 0; at < sizes.length; at++) totals[at][kept] = totals[kept][at] += totals[merged][at];
    sizes[kept] += sizes[merged];
    sizes[merged] = 0;
    labels = labels.map((label) => (label === merged ? kept : label));
  }
}
