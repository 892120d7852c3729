// Takes out every harmless cause, follows the chance of each pattern from tick to tick, and adds up those that hurt.
import known from "./known.mjs";

const shifts = [[0, 0, 0, 0], ...known.patterns];
const services = known.services.map((service) => ({
  ...service,
  chances: shifts.map((_, at) => Number(at === 0)),
  began: known.events.map(() => -99),
  excess: [0, 0],
}));
const byName = new Map(services.map((service) => [service.name, service]));

export function observe({ tick, service: name, requests, errors, latency, queue, event }) {
  const service = byName.get(name);
  const values = [requests, (errors - 0.5) / requests, latency - 0.5, queue - 0.5];
  const unusual = values.map((value, it) => Math.log(value) - service.base[it]);
  service.excess[tick % 2] = unusual[2];
  unusual[2] -= known.echo * (services[service.upstream]?.excess[(tick + 1) % 2] ?? 0);
  known.builds[service.build].events.forEach(({ after, ticks, shift }, which) => {
    if (known.events[which] === event) service.began[which] = tick;
    const age = tick - service.began[which] - after;
    if (age >= 0 && age < ticks) shift.forEach((part, it) => (unusual[it] -= part));
  });

  const [calm] = service.chances;
  const weights = shifts.map((shift, at) => {
    const prior = at
      ? service.chances[at] * (1 - known.ends) + (calm * known.begins) / known.patterns.length
      : calm * (1 - known.begins) + (1 - calm) * known.ends;
    let distance = 0;
    for (let it = 0; it < 4; it++) distance += ((unusual[it] - shift[it]) / known.noise[it]) ** 2;
    return prior * Math.exp(-distance / 2);
  });
  const total = weights.reduce((sum, weight) => sum + weight);
  service.chances = weights.map((weight) => weight / total);
  return service.hurts.reduce((sum, hurts, at) => sum + (hurts ? service.chances[at + 1] : 0), 0) > 0.45;
}
