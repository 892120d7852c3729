// Tracks each dependency's chance of being down, weighs the three causes, and takes the least expected cost.
import known from "./known.mjs";

const { areas, runners, suites, authors, rates, shares } = known;
const MINUTES_A_DAY = 1440;

const tests = new Map(known.tests.map((test) => [test.name, test]));
const total = (among, cause) => among.reduce((sum, { weights }) => sum + weights[cause], 0);
const flakeTotal = total(known.tests, "flake");
const changeTotal = total(known.tests, "change");
const meanRisk = authors.reduce((sum, { risk }) => sum + risk, 0) / authors.length;
const risks = new Map(authors.map(({ name, risk }) => [name, risk / meanRisk]));
const states = known.dependencies.map((_, at) => ({
  down: 0,
  minute: -1,
  total: total(
    known.tests.filter(({ dependency }) => dependency === at),
    "outside",
  ),
}));

/** How much likelier `item` is when drawn from `some` than from `all`. */
const lift = (item, some, all) => (!some.length ? 1 : some.includes(item) ? all.length / some.length : 0);

export function triage(run) {
  const test = tests.get(run.test);
  const error = known.errors.indexOf(run.error);

  const weakness = known.weaknesses[test.weakness];
  const busy = [];
  for (const rack of known.racks) {
    if ((run.minute + MINUTES_A_DAY - rack.busyFrom) % MINUTES_A_DAY < known.busyMinutes) busy.push(...rack.runners);
  }
  const flakeLift =
    shares.leftover * lift(run.after, weakness.suites, suites) +
    shares.busyRack * lift(run.runner, busy, runners) +
    (1 - shares.leftover - shares.busyRack);
  const flake = rates.flake * (test.weights.flake / flakeTotal) * weakness.errors[error] * flakeLift;

  const library = known.libraries[test.library];
  const areaLift =
    shares.ownArea * lift(run.area, [run.test.split("/")[0]], areas) +
    shares.library * lift(run.area, library.areas, areas) +
    (1 - shares.ownArea - shares.library);
  const sizeLift = Math.exp(0.4 * (Math.log(run.lines) - 4.2));
  const changeLift = areaLift * sizeLift * risks.get(run.author);
  const change = rates.change * (test.weights.change / changeTotal) * library.errors[error] * changeLift;

  const state = states[test.dependency];
  let { down } = state;
  for (let minute = state.minute; minute < run.minute; minute++) {
    down = down * (1 - rates.up) + (1 - down) * rates.down;
    down = (down * (1 - rates.outage)) / (1 - down * rates.outage);
  }
  const whileDown =
    rates.outage * (test.weights.outside / state.total) * known.dependencies[test.dependency].errors[error];
  const outside = down * whileDown;
  state.down = (down * (flake + change) + outside) / (flake + change + outside);
  state.minute = run.minute;

  const retry = 30 * outside + 35 * change;
  const quarantine = 25 * flake + 60 * change;
  const blame = 40 * (flake + outside);
  if (blame < Math.min(retry, quarantine)) return "blame";
  return quarantine < retry ? "quarantine" : "retry";
}
