// Splits each span into its queueing and its own work, and names the service that most likely gave those times.
import known from "./known.mjs";

const { services, shifts } = known;
const operations = new Map(known.operations.map((operation) => [operation.name, operation]));

const density = (excess) => Math.exp(-((excess / shifts.deviation) ** 2) / 2);

export function blame({ region, items, spans }) {
  const called = spans.map((span) => operations.get(span[1]));
  const callsEnd = spans.map((span) => span[2]);
  const queued = spans.map(([parent, , start, duration]) => {
    if (parent < 0) return 0;
    const sent = called[parent].isParallel ? spans[parent][2] : callsEnd[parent];
    callsEnd[parent] = Math.max(callsEnd[parent], start + duration);
    return start - sent;
  });
  const suspects = [...new Set(called.map(({ service }) => services[service]))];
  const chances = suspects.map(({ proneness }) => proneness);
  called.forEach((operation, at) => {
    const service = services[operation.service];
    const excess =
      Math.log(spans[at][2] + spans[at][3] - callsEnd[at]) -
      operation.workTime -
      operation.perItems * (Math.log(items) - 2) -
      (region === service.farRegion ? shifts.far : 0);
    const likelihood = (shift) =>
      (1 - operation.missChance) * density(excess - shift) +
      operation.missChance * density(excess - shift - shifts.miss);
    const normal = likelihood(0);
    for (let which = 0; which < suspects.length; which++) {
      const isOwn = suspects[which] === service;
      const shift =
        (isOwn && !service.queues ? shifts.fault : 0) + (operation.waitsOn === suspects[which].store ? shifts.wait : 0);
      if (shift) chances[which] *= likelihood(shift) / normal;
      if (!isOwn || !service.queues || queued[at] <= 0) continue;
      const late = Math.log(queued[at]) - service.queueTime;
      chances[which] *= density(late - shifts.queue) / density(late);
    }
  });
  return suspects[Math.max(0, chances.indexOf(Math.max(...chances)))].name;
}
