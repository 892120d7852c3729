// Files share unlisted contracts, across directories, and edits to one contract conflict. Changes break where the
// author's team is a stranger to the contract, or where a reviewer waves a long one through.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Batch a merge queue so that it takes fewer CI runs";

const KINDS = list("chore feature fix perf refactor upgrade");
const STEMS = list("api auth cache client config db events jobs model query routes schema state types util view");
const QUEUE = 8;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const contracts = byLevel(level, [12, 13, 14, 15, 16]);
  const directories = random.sample(SERVICES, contracts * 3);
  const places = directories.flatMap((directory, at) => STEMS.map((stem) => ({ path: `${directory}/${stem}`, at })));
  const files = random.sample(places, byLevel(level, [220, 340, 450, 520, 590])).map(({ path, at }) => ({
    path,
    contract: random.chance(0.45) ? at % contracts : random.int(0, contracts - 1),
  }));
  const teams = times(4, () => random.sample(times(contracts, Number), 2));
  const people = random.words(byLevel(level, [16, 24, 32, 40, 48])).map((name, at) => ({
    name,
    strangeTo: random.pick(teams),
    skimsFrom: at % 5 ? null : random.int(90, 140),
  }));
  return {
    files,
    people,
    // A change of this kind moves code that changes with an old base still expect in its place.
    stale: { kind: random.pick(KINDS), from: random.int(34, 42), chance: 0.8 },
    clashing: times(contracts, () => round(random.real(0.6, 0.95))),
    risks: { usual: 0.01, stranger: 0.4, skimmed: 0.55 },
  };
}

/** @type {Process<World>["draw"]} */
export function draw({ files, people, stale, clashing, risks }, random, part) {
  const queues = times(part === "sample" ? 270 : 1200, () => {
    const broken = /** @type {number[]} */ ([]);
    const contracts = /** @type {number[][]} */ ([]);
    const changes = times(QUEUE, (at) => {
      const first = random.int(0, people.length - 1);
      const author = people[first];
      const reviewer = people[(first + random.int(1, people.length - 1)) % people.length];
      const edited = [...new Set(times(random.chance(0.3) ? 2 : 1, () => files[random.zipf(files.length, 0.4)]))];
      const lines = Math.ceil(random.exponential(80));
      contracts.push([...new Set(edited.map((file) => file.contract))]);
      let sound = 1 - risks.usual;
      if (contracts[at].some((contract) => author.strangeTo.includes(contract))) sound *= 1 - risks.stranger;
      if (lines >= (reviewer.skimsFrom ?? Infinity)) sound *= 1 - risks.skimmed;
      if (!random.chance(sound)) broken.push(at);
      return {
        author: author.name,
        reviewer: reviewer.name,
        kind: random.pick(KINDS),
        files: edited.map((file) => file.path),
        lines,
        behind: Math.floor(random.exponential(16)),
      };
    });
    /** @type {(one: number, other: number) => boolean} */
    const strands = (one, other) => changes[one].kind === stale.kind && changes[other].behind >= stale.from;
    const conflicts = [];
    for (let one = 0; one < QUEUE; one++) {
      for (let other = one + 1; other < QUEUE; other++) {
        let peace = strands(one, other) || strands(other, one) ? 1 - stale.chance : 1;
        for (const contract of contracts[one]) if (contracts[other].includes(contract)) peace *= 1 - clashing[contract];
        if (!random.chance(peace)) conflicts.push([one, other]);
      }
    }
    return { changes, broken, conflicts };
  });
  return { queues };
}
