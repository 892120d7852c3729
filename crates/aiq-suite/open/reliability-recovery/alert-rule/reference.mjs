// Takes out every harmless cause, and follows the chance of each kind of incident from tick to tick.
import known from "./known.mjs";

const kinds = [[0, 0, 0, 0], ...known.incidents];
const states = known.services.map(() => ({
  chances: kinds.map((_, at) => Number(at === 0)),
  began: known.events.map(() => -99),
  excess: [0, 0],
}));
const isWithin = (age, ticks) => age >= 0 && age < ticks;

export function observe({ tick, service: name, requests, errors, latency, queue, event }) {
  const at = known.services.findIndex((service) => service.name === name);
  const service = known.services[at];
  const state = states[at];
  const load = 0.5 * Math.cos((2 * Math.PI * (tick - service.peak)) / 288);
  const values = [requests, (errors - 0.5) / requests, latency - 0.5, queue - 0.5];
  const unusual = values.map((value, it) => Math.log(value) - service.base[it] - load * service.byLoad[it]);
  state.excess[tick % 2] = unusual[2];
  unusual[2] -= known.echo * (states[service.upstream]?.excess[(tick + 1) % 2] ?? 0);
  const explain = (shift) => shift.forEach((part, it) => (unusual[it] -= part));
  known.events.forEach((cause, which) => {
    if (cause.name === event) state.began[which] = tick;
    if (isWithin(tick - state.began[which] - cause.after, cause.ticks)) explain(cause.shift);
  });
  if (isWithin((tick % service.job.every) - service.job.from, service.job.ticks)) explain(service.job.shift);

  const [well] = state.chances;
  const weights = kinds.map((shift, kind) => {
    const prior = kind
      ? state.chances[kind] * (1 - known.ends) + (well * known.begins) / known.incidents.length
      : well * (1 - known.begins) + (1 - well) * known.ends;
    const distance = unusual.reduce((sum, value, it) => sum + ((value - shift[it]) / known.noise[it]) ** 2, 0);
    return prior * Math.exp(-distance / 2);
  });
  const total = weights.reduce((sum, weight) => sum + weight);
  state.chances = weights.map((weight) => weight / total);
  return state.chances[0] < 0.56;
}
