// Every host has a power feed, a switch and a firmware that the inventory does not list. The feed mostly follows the
// half of the rack, the switch the time of installation, and the firmware the model and a range of serial numbers, but
// many hosts have been changed since. An outage strikes one of these, and takes down some of the hosts that share it.
import { byLevel, list, PLACES, times } from "../../kit/common.mjs";

export const title = "Place replicas on hosts that do not fail together";

const RACKS = 5;
const SLOTS = 12;
const FEEDS = 5;
const SWITCHES = 5;
const FIRMWARES = 6;
const WEEKS = 150;
const CANDIDATES = 7;
/** The share of hosts whose feed, switch or firmware was changed to any other. */
const CHANGED = 0.4;
/** The chance that a host is down during an outage for reasons of its own. */
const BYSTANDER = 0.002;
/** The bounds of the share of its hosts that a failing domain takes down. */
const REACH = [0.2, 0.4];
/** The median length of an outage, for each kind of domain. */
const MINUTES = {
  feed: 50,
  switch: 12,
  firmware: 25,
};

/** @typedef {{ members: string[], rate: number, reach: number, minutes: number }} Domain */
/** @typedef {ReturnType<typeof world>} World */

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const halls = random.sample(PLACES, byLevel(level, [5, 8, 12, 13, 14]));
  const models = random.words(4).map((name) => ({
    name,
    cut: random.int(3000, 7000),
    firmwares: random.sample(times(FIRMWARES, Number), 2),
  }));
  const disks = random.words(4);
  const orChanged = (/** @type {number} */ usual, /** @type {number} */ count) =>
    random.chance(CHANGED) ? random.int(0, count - 1) : usual;
  // A firmware is pushed to one hall at a time, but is as unsound in one as in another.
  const unsoundness = times(FIRMWARES, () => Math.exp(random.normal(0, 0.5)));

  const sites = halls.map((hall) => {
    const halves = random.shuffled(times(2 * RACKS, (half) => half % FEEDS));
    const firstWeek = random.int(1, 60);
    const machines = times(RACKS * SLOTS, (at) => {
      const rack = Math.floor(at / SLOTS);
      const slot = at % SLOTS;
      const model = random.pick(models);
      const serial = random.int(1000, 9999);
      const week = random.int(0, WEEKS - 1);
      const host = {
        name: `${hall}-${rack + 1}-${slot + 1}`,
        hall,
        rack: `${hall}-${rack + 1}`,
        slot: slot + 1,
        model: model.name,
        disk: random.pick(disks),
        kernel: random.pick(list("5.10 5.15 6.1 6.6")),
        serial,
        installed: firstWeek + week,
      };
      return {
        host,
        feed: orChanged(halves[2 * rack + Number(slot >= SLOTS / 2)], FEEDS),
        switch: orChanged(Math.floor((week * SWITCHES) / WEEKS), SWITCHES),
        firmware: orChanged(model.firmwares[Number(serial >= model.cut)], FIRMWARES),
      };
    });
    /** @type {(kind: keyof typeof MINUTES, rates: number[]) => Domain[]} */
    const domainsOf = (kind, rates) =>
      rates.map((rate, which) => ({
        members: machines.filter((machine) => machine[kind] === which).map(({ host }) => host.name),
        rate,
        reach: random.real(REACH[0], REACH[1]),
        minutes: MINUTES[kind],
      }));
    const prone = () => Math.exp(random.normal(0, 0.5));
    return {
      hosts: machines.map(({ host }) => host),
      domains: [
        ...domainsOf("feed", times(FEEDS, prone)),
        ...domainsOf("switch", times(SWITCHES, prone)),
        ...domainsOf("firmware", unsoundness),
      ],
    };
  });
  return { halls: sites.map(({ hosts }) => hosts), domains: sites.flatMap(({ domains }) => domains) };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ halls, domains }) => {
  const places = new Map(halls.flat().map(({ name }, at) => [name, at]));
  return {
    bystander: BYSTANDER,
    domains: domains.map(({ members, rate, reach }) => ({
      members: members.map((name) => places.get(name)),
      rate,
      reach,
    })),
  };
};

/** @type {Process<World>["draw"]} */
export function draw({ halls, domains }, random, part) {
  const hosts = halls.flat();
  const volumes = times(part === "sample" ? 600 : 2400, () => {
    const hall = random.pick(halls);
    const places = new Set();
    while (places.size < CANDIDATES) places.add(random.int(0, hall.length - 1));
    return { candidates: [...places].sort((a, b) => a - b).map((at) => hall[at].name) };
  });
  const rates = domains.map(({ rate }) => rate);
  const outages = times(part === "sample" ? 900 : 4300, () => {
    const { members, reach, minutes } = domains[random.weighted(rates)];
    const down = new Set(members.filter(() => random.chance(reach)));
    const gap = () => random.exponential(1 / BYSTANDER);
    for (let at = gap(); at < hosts.length; at += gap()) down.add(hosts[Math.floor(at)].name);
    return { down: [...down].sort(), minutes: Math.ceil(minutes * Math.exp(random.normal(0, 0.6))) };
  });
  return { hosts, volumes, outages: outages.filter(({ down }) => down.length) };
}
