// Keeps the exact chance of each fault, and runs the probe that tells the most for its time, while that pays.
import known from "./known.mjs";

const WRONG_SECONDS = 200;
/** The seconds that a unit of information is taken to be worth. */
const WORTH = 75;
const { probes, alerts, familiesOfAlert, faults, images, hosts, weak, limits, jobTrips } = known;
const imageOfHost = new Map(hosts.map((host) => [host.name, host.image]));
const entropy = (chance) => -chance * Math.log(chance) - (1 - chance) * Math.log(1 - chance);

/** For each probe, the faults that trip it. */
const suspects = probes.map(() => []);
faults.forEach(({ signs }, fault) => {
  for (const [probe, chance] of signs) {
    const { falseAlarm } = probes[probe];
    suspects[probe].push({ fault, chance, rise: chance - falseAlarm, doubt: entropy(chance) - entropy(falseAlarm) });
  }
});
const quietDoubts = probes.map((probe) => entropy(probe.falseAlarm));
const beliefs = new Float64Array(faults.length);
const isUseless = new Uint8Array(probes.length);
let last;

export function prepare() {}

function begin({ alert, host, hour, uptime, deployed }) {
  const image = imageOfHost.get(host);
  const families = familiesOfAlert[alerts.indexOf(alert)];
  faults.forEach(({ family, weight, needs }, at) => {
    const isUnmet = needs === "uptime" ? uptime < limits.uptime : needs && deployed > limits.deployed;
    const byNeed = !needs ? 0.4 : isUnmet ? 0.04 : 1;
    beliefs[at] = weight * weak[image][at] * byNeed * (families.includes(family) ? 1 : 0.01);
  });
  const { noisy, blind, jobHour } = images[image];
  isUseless.fill(0);
  for (const probe of noisy.concat(blind, (hour - jobHour + 24) % 24 < 7 ? jobTrips : [])) isUseless[probe] = 1;
}

function observe(tripped) {
  const { falseAlarm } = probes[last];
  for (const { fault, chance } of suspects[last]) {
    beliefs[fault] *= tripped ? chance / falseAlarm : (1 - chance) / (1 - falseAlarm);
  }
  isUseless[last] = 1;
}

export function next(incident, seen) {
  if (seen.length) observe(seen.at(-1)[1]);
  else begin(incident);
  let total = 0;
  let top = 0;
  for (let at = 0; at < beliefs.length; at++) {
    total += beliefs[at];
    if (beliefs[at] > beliefs[top]) top = at;
  }
  const risk = WRONG_SECONDS * (1 - beliefs[top] / total);
  let best = 1 / WORTH;
  last = -1;
  for (let probe = 0; probe < probes.length; probe++) {
    const { seconds, falseAlarm } = probes[probe];
    if (isUseless[probe] || 2.5 * seconds > risk) continue;
    let rise = 0;
    let doubt = 0;
    for (const suspect of suspects[probe]) {
      rise += beliefs[suspect.fault] * suspect.rise;
      doubt += beliefs[suspect.fault] * suspect.doubt;
    }
    const worth = (entropy(falseAlarm + rise / total) - quietDoubts[probe] - doubt / total) / (seconds + 2);
    if (worth > best) [best, last] = [worth, probe];
  }
  return last < 0 ? { fault: faults[top].name } : { run: probes[last].name };
}
