// Three streams of red runs. Outages of unlisted dependencies hit their tests in bursts. Flakes come from a rack in
// its busy hours, or from what a suite leaves behind. Changes break tests of their own area, or of a shared library.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Decide what to do with each red CI run";

const ERRORS = list("assert crash denied missing refused timeout");
const MINUTES_A_DAY = 1440;

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const areas = random.sample(SERVICES, byLevel(level, [16, 20, 24, 28, 32]));
  const favouring = () => {
    const favourites = random.sample(ERRORS, 2);
    return ERRORS.map((error) => round(0.6 / ERRORS.length + (favourites.includes(error) ? 0.2 : 0), 3));
  };
  const dependencies = times(byLevel(level, [6, 9, 12, 14, 16]), () => ({ errors: favouring() }));
  const libraries = times(byLevel(level, [5, 6, 8, 9, 10]), () => ({
    areas: random.sample(areas, 2),
    errors: favouring(),
  }));
  const runners = random.words(16).map((word) => `ci-${word}`);
  const suites = random.words(30);
  const racked = random.shuffled(runners);
  const racks = times(4, (at) => ({ runners: racked.slice(at * 4, at * 4 + 4), busyFrom: 60 * random.int(0, 23) }));
  const weaknesses = times(byLevel(level, [4, 6, 8, 9, 10]), () => ({
    suites: random.sample(suites, 2),
    errors: favouring(),
  }));
  const spread = (/** @type {number} */ deviation) => round(Math.exp(random.normal(0, deviation)));
  const tests = random.words(areas.length * 10).map((word, at) => {
    const usage = spread(0.4);
    return {
      name: `${areas[at % areas.length]}/${word}`,
      dependency: random.int(0, dependencies.length - 1),
      library: random.int(0, libraries.length - 1),
      weakness: random.int(0, weaknesses.length - 1),
      weights: { flake: round(usage * spread(0.5)), outside: usage, change: round(usage * spread(0.3)) },
    };
  });
  return {
    areas,
    errors: ERRORS,
    runners,
    suites,
    racks,
    tests,
    dependencies,
    libraries,
    weaknesses,
    authors: random.words(30).map((name) => ({ name, risk: spread(0.5) })),
    /** For each minute: red runs of each stream, and the chances that a dependency goes down or comes back. */
    rates: { flake: 0.03, change: 0.028, outage: 0.04, down: 0.0045 / dependencies.length, up: 1 / 150 },
    shares: { ownArea: 0.3, library: 0.6, leftover: 0.6, busyRack: 0.35 },
    busyMinutes: 360,
  };
}

/** @type {Process<World>["draw"]} */
export function draw(world, random, part) {
  const { areas, runners, suites, racks, tests, dependencies, libraries, weaknesses, authors, rates, shares } = world;
  /** @type {(among: World["tests"], cause: "flake" | "outside" | "change") => () => World["tests"][0]} */
  const picker = (among, cause) => {
    const weights = among.map((test) => test.weights[cause]);
    return () => among[random.weighted(weights)];
  };
  const pickFlaky = picker(tests, "flake");
  const pickBroken = picker(tests, "change");
  const pickDependent = dependencies.map((_, at) =>
    picker(
      tests.filter(({ dependency }) => dependency === at),
      "outside",
    ),
  );
  const risks = authors.map(({ risk }) => risk);
  const isDown = dependencies.map(() => false);
  const runs = /** @type {object[]} */ ([]);
  const count = part === "sample" ? 2600 : 4000;

  for (let minute = 0; runs.length < count; minute++) {
    /** @type {(cause: string, test: World["tests"][0], errors: number[], particulars?: object) => object} */
    const run = (cause, test, errors, particulars) => ({
      minute,
      test: test.name,
      error: ERRORS[random.weighted(errors)],
      runner: random.pick(runners),
      after: random.pick(suites),
      author: random.pick(authors).name,
      area: random.pick(areas),
      lines: Math.ceil(Math.exp(random.normal(cause === "change" ? 4.4 : 4, 1))),
      ...particulars,
      cause,
    });
    const now = [];
    if (random.chance(rates.flake)) {
      const test = pickFlaky();
      const weakness = weaknesses[test.weakness];
      const busy = racks
        .filter(({ busyFrom }) => (minute + MINUTES_A_DAY - busyFrom) % MINUTES_A_DAY < world.busyMinutes)
        .flatMap((rack) => rack.runners);
      const way = random.next();
      const onRack = busy.length && way > 1 - shares.busyRack ? { runner: random.pick(busy) } : {};
      now.push(
        run("flake", test, weakness.errors, way < shares.leftover ? { after: random.pick(weakness.suites) } : onRack),
      );
    }
    if (random.chance(rates.change)) {
      const test = pickBroken();
      const library = libraries[test.library];
      const way = random.weighted([shares.ownArea, shares.library, 1 - shares.ownArea - shares.library]);
      const area = random.pick([[test.name.split("/")[0]], library.areas, areas][way]);
      now.push(run("change", test, library.errors, { area, author: authors[random.weighted(risks)].name }));
    }
    for (let at = 0; at < dependencies.length; at++) {
      if (random.chance(isDown[at] ? rates.up : rates.down)) isDown[at] = !isDown[at];
      if (isDown[at] && random.chance(rates.outage))
        now.push(run("outside", pickDependent[at](), dependencies[at].errors));
    }
    if (now.length) runs.push(...random.shuffled(now));
  }
  return { runs };
}
