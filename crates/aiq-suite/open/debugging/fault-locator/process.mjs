// A test notices a fault by its own style and the function's role. Coverage misses child processes, and tests also
// fail by chance, on a runner that lacks something, or after a test that failed without cleaning up.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Rank the functions that may have turned the nightly run red";

const VERBS = list("apply build check fetch format load merge parse resolve save sort sync");
const KINDS = list("assert bounds io missing null snapshot state timeout type value");
const FUNCTIONS_PER_FILE = 12;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const files = random.sample(SERVICES, byLevel(level, [18, 24, 30, 33, 36]));
  const roleCount = byLevel(level, [5, 6, 8, 9, 10]);
  const styleCount = byLevel(level, [4, 5, 7, 8, 9]);
  const favouring = (/** @type {number} */ count) => {
    const favourites = random.sample(KINDS, count);
    return KINDS.map((kind) => round(0.2 / KINDS.length + (favourites.includes(kind) ? 0.8 / count : 0), 4));
  };
  const roles = times(roleCount, () => {
    const watchful = random.sample(times(styleCount, Number), 2);
    return { kinds: favouring(2), noticed: times(styleCount, (style) => (watchful.includes(style) ? 0.6 : 0.03)) };
  });
  const verbRoles = random.shuffled(VERBS.map((_, at) => at % roleCount));
  const functions = random.words(files.length * FUNCTIONS_PER_FILE).map((word, at) => {
    const verb = random.int(0, VERBS.length - 1);
    const lines = Math.ceil(Math.exp(random.normal(3, 0.6)));
    return {
      name: `${VERBS[verb]}_${word}`,
      file: files[Math.floor(at / FUNCTIONS_PER_FILE)],
      lines,
      role: random.chance(0.5) ? verbRoles[verb] : random.int(0, roleCount - 1),
      proneness: round(Math.sqrt(lines) * Math.exp(random.normal(0, 0.5))),
    };
  });
  const inFile = (/** @type {string} */ file) => functions.flatMap((it, at) => (it.file === file ? [at] : []));
  const launchers = random
    .sample(files, files.length >> 2)
    .map((file) => ({ caller: random.int(0, functions.length - 1), runs: inFile(file) }));
  const runners = random.words(8).map((name) => ({ name, lacks: random.chance(0.6) ? random.pick(files) : "" }));
  const tests = random.words(files.length * 7).map((word, at) => {
    const used = [...new Set([files[at % files.length], ...random.sample(files, 2)])];
    const covers = used.flatMap((file) => inFile(file).filter(() => random.chance(0.88))).sort((a, b) => a - b);
    const unseen = launchers.flatMap(({ caller, runs }) => (covers.includes(caller) ? runs : []));
    return {
      name: `test_${word}`,
      covers,
      reaches: [...new Set([...covers, ...unseen])],
      style: random.int(0, styleCount - 1),
      flakiness: round(0.002 + random.exponential(0.008), 4),
      kinds: favouring(3),
      isLeaky: random.chance(0.12),
      badRunners: runners.filter(({ lacks }) => used.includes(lacks)).map(({ name }) => name),
    };
  });
  return { functions, tests, roles, runners, kinds: KINDS, onBadRunner: 0.15, afterLeak: 0.6, leakLength: 3 };
}

/** @type {Required<Process<World>>["known"]} */
export const known = (world) => ({
  ...world,
  functions: world.functions.map(({ role, proneness }) => [role, proneness]),
  tests: world.tests.map((test) => [
    test.style,
    test.flakiness,
    test.kinds,
    test.isLeaky,
    test.badRunners,
    test.reaches.slice(test.covers.length),
  ]),
});

/** @type {Process<World>["draw"]} */
export function draw({ functions, tests, roles, runners, onBadRunner, afterLeak, leakLength }, random, part) {
  const weights = functions.map(({ proneness }) => proneness);
  const reachedBy = functions.map(() => new Uint8Array(tests.length));
  tests.forEach(({ reaches }, test) => reaches.forEach((at) => (reachedBy[at][test] = 1)));
  const ownChances = runners.map(({ name }) =>
    tests.map(({ flakiness, badRunners }) => flakiness + (badRunners.includes(name) ? onBadRunner : 0)),
  );
  const nights = [];
  while (nights.length < (part === "sample" ? 450 : 1600)) {
    const faulty = random.weighted(weights);
    const role = roles[functions[faulty].role];
    const runner = random.int(0, runners.length - 1);
    const failed = [];
    let isNoticed = false;
    let dirtyUntil = -1;
    for (let at = 0; at < tests.length; at++) {
      const test = tests[at];
      const failsAnyway = random.chance(ownChances[runner][at] + (at <= dirtyUntil ? afterLeak : 0));
      if (!failsAnyway && !(reachedBy[faulty][at] && random.chance(role.noticed[test.style]))) continue;
      failed.push([test.name, KINDS[random.weighted(failsAnyway ? test.kinds : role.kinds)]]);
      isNoticed ||= !failsAnyway;
      if (test.isLeaky) dirtyUntil = at + leakLength;
    }
    if (isNoticed) nights.push({ runner: runners[runner].name, failed, faulty: functions[faulty].name });
  }
  return {
    functions: functions.map(({ name, file, lines }) => ({ name, file: `${file}.py`, lines })),
    tests: tests.map(({ name, covers }) => ({ name, covers })),
    nights,
  };
}
