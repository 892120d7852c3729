// A span waits in a queue, calls others and then does its own work. A fault slows a service's work or its queue, and
// the operations that wait on the store that it overloads. Size, region and cache misses shift normal durations.
import { byLevel, list, PLACES, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Name the service that made a request slow";

const CLIENTS = list("android batch ios partner web");
const MOST_CALLS = [3, 2, 1, 0];

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const regions = random.sample(PLACES, 5);
  const storeCount = byLevel(level, [4, 5, 6, 8, 9]);
  const services = random.sample(SERVICES, byLevel(level, [20, 28, 36, 42, 48])).map((name, at) => ({
    name,
    store: at % storeCount,
    // With a fixed pool of workers, a fault shows before a span starts and not within it.
    queues: at % 7 === 0,
    queueTime: round(random.real(2, 3.2)),
    farRegion: random.pick(regions),
    proneness: round(Math.exp(random.normal(0, 0.4))),
  }));
  const sizes = [8, services.length * 1.5, services.length * 3, services.length * 3];
  const words = random.words(8 + services.length * 7.5);
  const firsts = [0, 8, 8 + sizes[1], 8 + sizes[1] + sizes[2], words.length];
  const operations = sizes.flatMap((size, depth) =>
    times(size, (at) => {
      const service = random.int(0, services.length - 1);
      return {
        name: `${services[service].name}.${words[firsts[depth] + at]}`,
        service,
        depth,
        workTime: round(random.real(2.3, 4.6)),
        perItems: random.pick([0, 0, 0.4, 0.8]),
        missChance: random.pick([0, 0, 0.3]),
        waitsOn: random.chance(0.8) ? random.int(0, storeCount - 1) : -1,
        isParallel: random.chance(0.4),
      };
    }),
  );
  const callees = operations.map(({ depth }) =>
    depth < 3 ? [...new Set(times([14, 6, 2][depth], () => random.int(firsts[depth + 1], firsts[depth + 2] - 1)))] : [],
  );
  /** These and the times above are logarithms. */
  const shifts = { fault: 1, queue: 1.6, wait: 1.1, far: 0.8, miss: 1.3, deviation: 0.5 };
  return { regions, services, operations, callees, shifts };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ services, operations, shifts }) => ({
  services,
  operations: operations.map((operation) => ({ ...operation, depth: undefined })),
  shifts,
});

/** @type {Process<World>["draw"]} */
export function draw({ regions, services, operations, callees, shifts }, random, part) {
  /** @typedef {{at: number, calls: Call[]}} Call */
  const duration = (/** @type {number} */ logarithm) =>
    Math.max(1, Math.round(Math.exp(random.normal(logarithm, shifts.deviation))));

  const traces = times(part === "sample" ? 450 : 2000, () => {
    const present = /** @type {Set<number>} */ (new Set());
    /** @type {(at: number) => Call} */
    const grow = (at) => {
      present.add(operations[at].service);
      const called = new Set(times(MOST_CALLS[operations[at].depth], () => random.pick(callees[at])));
      return { at, calls: [...called].map(grow) };
    };
    const root = grow(random.int(0, 7));
    const suspects = [...present].map((at) => services[at]);
    const culprit = suspects[random.weighted(suspects.map(({ proneness }) => proneness))];
    const region = random.pick(regions);
    const items = Math.ceil(Math.exp(random.real(0, 4)));

    const spans = /** @type {[number, string, number, number][]} */ ([]);
    /**
     * Adds the spans of a call, and gives the time of its end.
     * @type {(call: Call, parent: number, sent: number) => number}
     */
    const play = ({ at, calls }, parent, sent) => {
      const operation = operations[at];
      const service = services[operation.service];
      const isAtFault = service === culprit;
      const start =
        parent < 0 ? 0 : sent + duration(service.queueTime + (isAtFault && service.queues ? shifts.queue : 0));
      const place = spans.push([parent, operation.name, start, 0]) - 1;
      let end = start;
      for (const call of calls) end = Math.max(end, play(call, place, operation.isParallel ? start : end));
      end += duration(
        operation.workTime +
          operation.perItems * (Math.log(items) - 2) +
          (region === service.farRegion ? shifts.far : 0) +
          (random.chance(operation.missChance) ? shifts.miss : 0) +
          (isAtFault && !service.queues ? shifts.fault : 0) +
          (operation.waitsOn === culprit.store ? shifts.wait : 0),
      );
      spans[place][3] = end - start;
      return end;
    };
    play(root, -1, 0);
    return { region, client: random.pick(CLIENTS), items, spans, culprit: culprit.name };
  });
  return { traces };
}
