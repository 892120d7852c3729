// Fires when the measures stray from their moving averages, by a control chart that is smoothed over a few ticks.
const charts = new Map();

export function observe({ service, requests, errors, latency, queue }) {
  const values = [1 / requests, errors / requests, latency, queue].map(Math.log);
  if (!charts.has(service)) charts.set(service, { means: values, variances: values.map(() => 0.1), level: 0 });
  const chart = charts.get(service);
  let total = 0;
  values.forEach((value, at) => {
    const gap = value - chart.means[at];
    total += gap / Math.sqrt(chart.variances[at]);
    chart.means[at] += 0.05 * gap;
    chart.variances[at] += 0.02 * (gap * gap - chart.variances[at]);
  });
  chart.level += 0.7 * (total - chart.level);
  return chart.level > 1.2;
}
