// Works out each test's chance of failing, and fills the time with the set that is expected to show the most.
import known from "./known.mjs";

const SECONDS = 60;
let places;
let allTests;

export function prepare(modules, tests) {
  places = new Map(modules.map((module, at) => [module.path, at]));
  allTests = tests;
}

export function select({ author, edits }) {
  const { runsFirst } = known.authors.find(({ name }) => name === author);
  const passing = new Map();
  for (const [path, kind, lines] of edits) {
    for (const [test, which] of known.reach[places.get(path)]) {
      const way = known.ways[which];
      const { style } = allTests[test];
      const chance = way.strength * way.byKind[kind] * way.byStyle[style];
      const isDamped = lines < way.fromLines || style === runsFirst;
      passing.set(test, (passing.get(test) ?? 1) * (1 - (isDamped ? chance / 10 : chance)));
    }
  }
  const worths = new Float64Array(SECONDS + 1);
  const sets = new Array(SECONDS + 1).fill(null);
  for (const [test, passes] of passing) {
    const { name, seconds } = allTests[test];
    for (let time = SECONDS; time >= seconds; time--) {
      if (worths[time - seconds] + 1 - passes <= worths[time]) continue;
      worths[time] = worths[time - seconds] + 1 - passes;
      sets[time] = { name, rest: sets[time - seconds] };
    }
  }
  const names = [];
  for (let set = sets[SECONDS]; set; set = set.rest) names.push(set.name);
  return names;
}
