// A purchase climbs the chain of managers until a signing limit covers it and the team's recent orders from that vendor.
// Systems serve unlabelled duties, each with a steward for outsiders and a rival duty that nobody should hold with it.
import { byLevel, list, PLACES, sum, times } from "../../kit/common.mjs";

export const title = "Route requests to the approvers that they need";

const ROLES = list("admin export read write");
const TERMS = [7, 30, 90, 180, 365];
const REQUESTS_A_DAY = 4;

/** @typedef {ReturnType<typeof world>} World */
/** @typedef {{ name: string, manager: string | null, division: number, limit: number, site: string, employment: string }} Person */
/** @typedef {{ day: number, team: string | null, vendor: World["vendors"][number], value: number }} Order */

/** @type {<T extends { name: string }>(rows: T[]) => T[]} */
const sorted = (rows) => rows.sort((a, b) => (a.name < b.name ? -1 : 1));

/**
 * @param {Random} random
 * @param {Level} level
 */
export function world(random, level) {
  const names = random.words(1200).filter((word) => word !== "legal");
  const name = () => /** @type {string} */ (names.pop());
  const sites = random.sample(PLACES, 6);
  const leads = byLevel(level, [30, 50, 80, 100, 120]);
  const ranks = /** @type {Person[][]} */ ([]);
  for (const [rank, count] of [1, 3, Math.round(leads / 5), leads, leads * 3].entries()) {
    const people = times(count, (at) => {
      const boss = ranks[rank - 1]?.[at % ranks[rank - 1].length];
      return {
        name: name(),
        manager: boss?.name ?? null,
        division: rank > 1 ? boss.division : at,
        limit: 100 * Math.ceil([5000, 900, 150, 25, 0][rank] * Math.exp(random.normal(0, 0.7))),
        site: random.pick(sites),
        employment: rank === 4 && random.chance(0.25) ? "contractor" : "staff",
      };
    });
    ranks.push(people);
  }
  const dutyCount = byLevel(level, [4, 6, 8, 8, 10]);
  const duties = random
    .sample(ranks[3], dutyCount)
    .map((steward, duty) => ({ steward: steward.name, rival: duty ^ 1 }));
  const desks = [null, null, ...random.sample(list("architecture compliance legal privacy procurement"), 3)];
  return {
    policy: { finance_from: random.pick([1000, 1500, 2000, 2500]), security_roles: random.sample(ROLES, 2).sort() },
    people: ranks.flat(),
    systems: times(byLevel(level, [60, 100, 140, 170, 200]), () => ({
      name: `${name()}-${random.pick(list("app console db"))}`,
      owner: random.pick(ranks[random.int(3, 4)]).name,
      duty: random.int(0, dutyCount - 1),
    })),
    vendors: times(byLevel(level, [80, 140, 200, 240, 280]), () => ({
      name: `${name()}-${random.pick(list("labs supply works"))}`,
      review: random.int(0, desks.length - 1),
    })),
    customs: {
      duties,
      reviews: desks.map((desk) => ({ desk, from: random.pick([0, 1000, 2500, 5000]) })),
      window: random.pick([10, 14, 21, 30]),
      mostMonths: random.pick([6, 12, 36]),
      stewardFrom: random.pick(TERMS.slice(1, 3)),
      strictSites: random.sample(sites, 2),
    },
  };
}

/** @type {Required<Process<World>>["known"]} */
export const known = ({ people, systems, vendors, customs }) => ({
  customs,
  limits: Object.fromEntries(people.filter((it) => it.limit).map((it) => [it.name, it.limit])),
  divisions: Object.fromEntries(people.map((it) => [it.name, it.division])),
  duties: Object.fromEntries(systems.map((it) => [it.name, it.duty])),
  reviews: Object.fromEntries(vendors.map((it) => [it.name, it.review])),
});

/** @type {Process<World>["draw"]} */
export function draw({ policy, people, systems, vendors, customs }, random, part) {
  const period = part === "sample" ? 200 : 800;
  const byName = Object.fromEntries(people.map((person) => [person.name, person]));
  const managerOf = (/** @type {Person} */ person) => byName[person.manager ?? ""];
  const staff = people.filter((person) => !person.limit);
  const managers = people.filter((person) => person.limit);
  const absencesOf = new Map(
    managers.slice(1).map(({ name }, at) => {
      // A delegate stands earlier in the list, so delegations never run in a circle.
      const spells = times(period / 100, (spell) => {
        const first = spell * 100 + random.int(0, 85);
        const delegate = people[random.int(Math.max(0, at - 8), at)].name;
        return { person: name, delegate, first, last: first + random.int(3, 14) };
      });
      return [name, spells];
    }),
  );
  /** @type {(name: string, day: number) => string} */
  const standIn = (name, day) => {
    const absence = absencesOf.get(name)?.find(({ first, last }) => first <= day && day <= last);
    return absence ? standIn(absence.delegate, day) : name;
  };

  const orders = /** @type {Order[]} */ ([]);
  const purchase = (/** @type {number} */ day) => {
    const repeated = orders.length && random.chance(0.3) ? random.pick(orders.slice(-60)) : null;
    const person = repeated ? random.pick(staff.filter((it) => it.manager === repeated.team)) : random.pick(staff);
    const vendor = repeated?.vendor ?? vendors[random.zipf(vendors.length, 0.4)];
    const price = 10 * Math.ceil(90 * Math.exp(random.normal(0, 1)));
    const months = random.pick([1, 1, 1, 1, 3, 6, 12, 24]);
    orders.push({ day, team: person.manager, vendor, value: price * Math.min(months, customs.mostMonths) });
    const recent = orders.slice(-(customs.window + 1) * REQUESTS_A_DAY).filter((it) => day - it.day <= customs.window);
    const total = sum(recent.map((it) => (it.team === person.manager && it.vendor === vendor ? it.value : 0)));
    const needed = price >= policy.finance_from ? ["finance"] : [];
    for (let signer = managerOf(person); signer.manager && total > signer.limit; signer = managerOf(signer)) {
      needed.push(signer.manager);
    }
    const { desk, from } = customs.reviews[vendor.review];
    if (desk && price * months >= from) needed.push(desk);
    const payment = random.pick(["card", "invoice"]);
    return { person, needed, fields: { type: "purchase", vendor: vendor.name, price, months, payment } };
  };

  const access = () => {
    const person = random.pick(staff);
    const [system, ...held] = new Set(times(random.int(2, 5), () => systems[random.zipf(systems.length, 0.4)]));
    const role = random.pick(ROLES);
    const days = random.pick(TERMS);
    const { steward, rival } = customs.duties[system.duty];
    const needed = [system.owner];
    if (policy.security_roles.includes(role)) needed.push("security");
    if (byName[system.owner].division !== person.division && days >= customs.stewardFrom) needed.push(steward);
    if (held.some((it) => it.duty === rival)) needed.push("audit");
    if (person.employment === "contractor" && customs.strictSites.includes(person.site)) needed.push("personnel");
    const holds = held.map((it) => it.name);
    return { person, needed, fields: { type: "access", system: system.name, role, days, holds } };
  };

  const requests = times(period * REQUESTS_A_DAY, (at) => {
    const day = Math.floor(at / REQUESTS_A_DAY);
    const { person, needed, fields } = random.chance(0.55) ? purchase(day) : access();
    // Now and then operations asks one more manager for an opinion.
    if (random.chance(0.03)) needed.push(random.pick(managers).name);
    const approvers = new Set([managerOf(person).name, ...needed].map((name) => standIn(name, day)));
    approvers.delete(person.name);
    return { day, requester: person.name, ...fields, approvals: [...approvers].sort() };
  });
  return {
    policy: [policy],
    people: sorted(people.map(({ name, manager, site, employment }) => ({ name, manager, site, employment }))),
    systems: sorted(systems.map(({ name, owner }) => ({ name, owner }))),
    absences: [...absencesOf.values()].flat(),
    requests,
  };
}
