// Forecasts from the manuals and the mean use that they leave unexplained, and adds the newsvendor's safety stock.
let manuals;
let stocked;

export function prepare(parts, procedures) {
  manuals = new Map(procedures.map(({ name, manual }) => [name, Object.entries(manual)]));
  stocked = parts.map(({ name, holding, shortage, per_job }) => {
    const listed = procedures.reduce((total, { manual }) => total + (manual[name] ?? 0), 0) / procedures.length;
    // The logistic curve stands in for the normal one.
    return { name, unlisted: Math.max(0, per_job - listed), safety: Math.log(shortage / holding) / 1.7 };
  });
}

export function order({ jobs }) {
  const listed = new Map();
  for (const [procedure] of jobs) {
    for (const [part, units] of manuals.get(procedure)) listed.set(part, (listed.get(part) ?? 0) + units);
  }
  const quantities = {};
  for (const { name, unlisted, safety } of stocked) {
    const mean = (listed.get(name) ?? 0) + unlisted * jobs.length;
    quantities[name] = Math.round(mean + safety * Math.sqrt(2 * mean));
  }
  return quantities;
}
