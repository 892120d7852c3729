// Faults fall into unnamed families, which share signs and alerts. Hosts run unnamed images, each with its own usual
// faults, probes that mostly trip, probes that hardly can, and hours in which a daily job trips others. Some faults
// need a long uptime or a fresh deployment.
import { byLevel, list, round, SERVICES, times } from "../../kit/common.mjs";

export const title = "Choose diagnostic commands, then name the fault";

const SUBJECTS = list(
  "arp certs clock conntrack cpu disk dns fds inodes journal locks memory mounts pool queue routes",
);
const CHECKS = list("errors latency stats trace");
const TROUBLES = list("corrupt exhausted leaking misconfigured stale stuck");
const SYMPTOMS = list("errors latency restarts timeouts");

/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  /** @type {(firsts: string[], seconds: string[], count: number) => string[]} */
  const pairs = (firsts, seconds, count) =>
    random.sample(
      firsts.flatMap((first) => seconds.map((second) => `${first}-${second}`)),
      count,
    );
  const probes = pairs(SUBJECTS, CHECKS, byLevel(level, [44, 46, 48, 56, 64])).map((name) => ({
    name,
    seconds: random.int(4, 14),
    falseAlarm: round(random.real(0.01, 0.07)),
  }));
  const someProbes = (/** @type {number} */ count) => random.sample(probes.keys(), count);
  const alerts = pairs(SERVICES, SYMPTOMS, byLevel(level, [16, 28, 40, 48, 56]));
  const families = times(byLevel(level, [6, 9, 12, 14, 16]), () => someProbes(3));
  const familiesOfAlert = alerts.map((_, at) => [at % families.length, random.int(0, families.length - 1)]);
  const faults = pairs(random.words(40), TROUBLES, 6 * families.length).map((name, at) => {
    const family = at % families.length;
    const own = someProbes(4);
    const signs = [...new Set([...families[family], ...own])].map((probe) => [probe, round(random.real(0.75, 0.98))]);
    const listed = [...signs.map(([probe]) => probe).filter(() => random.chance(0.9)), ...someProbes(random.int(0, 1))];
    return {
      name,
      family,
      signs,
      runbook: [...new Set(listed)].map((probe) => probes[probe].name).sort(),
      weight: round(Math.exp(random.normal(0, 0.4))),
      needs: random.pick(["", "uptime", "deployment"]),
    };
  });
  const images = times(byLevel(level, [2, 3, 5, 6, 7]), () => {
    const odd = someProbes(Math.round(probes.length / 3));
    return { noisy: odd.slice(0, odd.length / 2), blind: odd.slice(odd.length / 2), jobHour: random.int(0, 23) };
  });
  const hosts = random.words(byLevel(level, [40, 80, 130, 160, 190])).map((name) => ({
    name,
    image: random.int(0, images.length - 1),
  }));
  const weak = images.map(() => faults.map(() => (random.chance(0.4) ? 1 : 0.15)));
  const limits = { uptime: random.int(35, 65), deployed: random.int(16, 32) };
  return { probes, alerts, familiesOfAlert, faults, images, hosts, weak, limits, jobTrips: someProbes(10) };
}

/** @type {Process<World>["draw"]} */
export function draw({ probes, alerts, familiesOfAlert, faults, images, hosts, weak, limits, jobTrips }, random, part) {
  const incidents = times(part === "sample" ? 380 : 1400, () => {
    const alert = random.int(0, alerts.length - 1);
    const host = hosts[random.zipf(hosts.length, 0.4)];
    const [hour, uptime, deployed] = [random.int(0, 23), random.int(3, 120), random.int(0, 71)];
    const weights = faults.map(({ family, weight, needs }, at) => {
      const isUnmet = needs === "uptime" ? uptime < limits.uptime : needs && deployed > limits.deployed;
      const byNeed = !needs ? 0.4 : isUnmet ? 0.04 : 1;
      return weight * weak[host.image][at] * byNeed * (familiesOfAlert[alert].includes(family) ? 1 : 0.01);
    });
    const fault = faults[random.weighted(weights)];
    const { noisy, blind, jobHour } = images[host.image];
    const chances = probes.map((probe) => probe.falseAlarm);
    for (const [probe, chance] of fault.signs) chances[probe] = chance;
    if ((hour - jobHour + 24) % 24 < 7) for (const probe of jobTrips) chances[probe] = 0.85;
    for (const probe of noisy) chances[probe] = 0.85;
    for (const probe of blind) chances[probe] = 0.02;
    const tripped = probes.filter((_, at) => random.chance(chances[at])).map((probe) => probe.name);
    return { alert: alerts[alert], host: host.name, hour, uptime, deployed, fault: fault.name, tripped };
  });
  const described = faults.map(({ name, family, runbook }) => ({
    name,
    alerts: alerts.filter((_, at) => familiesOfAlert[at].includes(family)).sort(),
    signs: runbook,
  }));
  return {
    probes: probes.map(({ name, seconds }) => ({ name, seconds })),
    faults: described.sort((a, b) => (a.name < b.name ? -1 : 1)),
    incidents,
  };
}
