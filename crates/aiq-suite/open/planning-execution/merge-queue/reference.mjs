// Works out every batch's chance of passing, and finds the split with the fewest expected runs.
import known from "./known.mjs";

const { stale, clashing, risks } = known;
const contractOf = new Map(known.files.map((file) => [file.path, file.contract]));
const people = new Map(known.people.map((person) => [person.name, person]));

function soundness({ author, reviewer, lines }, contracts) {
  let sound = 1 - risks.usual;
  if (contracts.some((contract) => people.get(author).strangeTo.includes(contract))) sound *= 1 - risks.stranger;
  if (lines >= (people.get(reviewer).skimsFrom ?? Infinity)) sound *= 1 - risks.skimmed;
  return sound;
}

const strands = (one, other) => one.kind === stale.kind && other.behind >= stale.from;

/** Sets of changes are bit masks. `passing` has the chance for each. */
function bestSplit(passing, count) {
  const runs = new Float64Array(passing.length);
  const sizes = new Uint8Array(passing.length);
  const least = new Float64Array(passing.length);
  const firsts = new Int32Array(passing.length);
  for (let set = 1; set < passing.length; set++) {
    sizes[set] = sizes[set >> 1] + (set & 1);
    runs[set] = sizes[set] > 1 ? 1 + sizes[set] * (1 - passing[set]) : 1;
    least[set] = runs[set];
    firsts[set] = set;
    // Once the first change's batch is gone, only sets without that change are left to split.
    if (set & 1 && set < passing.length - 1) continue;
    const others = set & (set - 1);
    for (let rest = others; rest; rest = (rest - 1) & others) {
      if (runs[set ^ rest] + least[rest] >= least[set]) continue;
      least[set] = runs[set ^ rest] + least[rest];
      firsts[set] = set ^ rest;
    }
  }
  const batches = [];
  for (let set = passing.length - 1; set; set ^= firsts[set]) {
    batches.push([...Array(count).keys()].filter((at) => firsts[set] & (1 << at)));
  }
  return batches;
}

export function split(changes) {
  const contracts = changes.map(({ files }) => [...new Set(files.map((path) => contractOf.get(path)))]);
  const passing = new Float64Array(1 << changes.length).fill(1);
  for (const [one, change] of changes.entries()) {
    const bit = 1 << one;
    passing[bit] = soundness(change, contracts[one]);
    for (let other = 0; other < one; other++) {
      let peace = strands(change, changes[other]) || strands(changes[other], change) ? 1 - stale.chance : 1;
      for (const contract of contracts[one]) if (contracts[other].includes(contract)) peace *= 1 - clashing[contract];
      for (let set = 0; set < 1 << other; set++) passing[bit | (1 << other) | set] = passing[bit | set] * peace;
    }
    for (let set = 1; set < bit; set++) passing[bit | set] *= passing[set];
  }
  return bestSplit(passing, changes.length);
}
