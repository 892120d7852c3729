// Reads each line by the conventions of the library that its program had in that version.
import known from "./known.mjs";

const LEVELS = ["debug", "info", "warn", "error", "fatal"];
const OUTCOMES = ["ok", "denied", "missing", "conflict", "throttled", "crashed"];
const programs = new Map(known.programs);
const sites = new Map(known.subnets.map(([number, site]) => [number, known.sites[site]]));
const actors = new Map(known.verbs.map(({ verb, actors }) => [verb, actors]));

/** The second that the line shows, as if it were in UTC. */
function shownSecond(line, isDayFirst) {
  const digits = line.match(/(\d{4})-?(\d\d)-?(\d\d)[T-](\d\d):?(\d\d):?(\d\d)/);
  if (digits) return Date.UTC(digits[1], digits[2] - 1, ...digits.slice(3)) / 1000;
  const [written] = line.match(/(?:[A-Z][a-z]{2} \d\d |\d\d\/\d\d\/)\d{4} [\d:]{8}/);
  return Date.parse(`${isDayFirst ? written.replace(/(\d\d)\/(\d\d)/, "$2/$1") : written} UTC`) / 1000;
}

export function extract(line) {
  const [, name, role, version] = line.match(/\b([a-z]+-([a-z]+))\/(\d+)/);
  const [libraries, changedIn, units] = programs.get(name);
  const library = known.libraries[libraries[Number(version >= changedIn)]];

  let time = shownSecond(line, library.isDayFirst);
  if (library.isLocal) {
    const { offset, summerFrom } = sites.get(Number(line.match(/\b10\.\d+\.(\d+)\./)[1]));
    time -= offset + (time - offset >= summerFrom ? 3600 : 0);
  }
  const measure = (key, unit) => {
    const found = line.match(`\\b${key}\\W+(\\d+)`);
    return found && found[1] * unit;
  };
  const duration = measure(library.durationKeys[0], units[0] || library.durationUnit);
  const [, verb, first, link, second] = line.match(/\b(\w+) @(\w+) (\w+) @(\w+)/);
  return {
    time,
    level: LEVELS[library.scale.indexOf(line.match(/(?:[[<]|level\W+)(\w+)/)[1])],
    user: [first, second, null][actors.get(verb)[link]],
    duration_ms: duration,
    bytes: measure(library.sizeKeys[0], units[1] || library.sizeUnit),
    outcome: duration >= known.deadlines[role] ? "timeout" : OUTCOMES[library.outcomes[measure("code", 1)]],
  };
}
