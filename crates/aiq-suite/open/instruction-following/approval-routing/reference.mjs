// Applies the written policy and every unwritten rule, keeping a record of each team's purchases.
import known from "./known.mjs";

const { customs, limits, divisions, duties, reviews } = known;
const bought = new Map();
let policy;
let people;
let owners;
let absencesOf;

export function prepare(given, everyone, systems, absences) {
  policy = given;
  people = new Map(everyone.map((person) => [person.name, person]));
  owners = new Map(systems.map((system) => [system.name, system.owner]));
  absencesOf = new Map(everyone.map((person) => [person.name, []]));
  for (const absence of absences) absencesOf.get(absence.person).push(absence);
}

function standIn(name, day) {
  const absence = absencesOf.get(name)?.find(({ first, last }) => first <= day && day <= last);
  return absence ? standIn(absence.delegate, day) : name;
}

function forPurchase({ day, vendor, price, months }, person) {
  const key = `${person.manager} ${vendor}`;
  const recent = (bought.get(key) ?? []).filter((earlier) => day - earlier.day <= customs.window);
  recent.push({ day, value: price * Math.min(months, customs.mostMonths) });
  bought.set(key, recent);
  const total = recent.reduce((sum, { value }) => sum + value, 0);
  const names = [];
  for (let signer = people.get(person.manager); signer.manager && total > limits[signer.name];) {
    names.push(signer.manager);
    signer = people.get(signer.manager);
  }
  if (price >= policy.finance_from) names.push("finance");
  const { desk, from } = customs.reviews[reviews[vendor]];
  if (desk && price * months >= from) names.push(desk);
  return names;
}

function forAccess({ system, role, days, holds }, person) {
  const owner = owners.get(system);
  const { steward, rival } = customs.duties[duties[system]];
  const names = [owner];
  if (policy.security_roles.includes(role)) names.push("security");
  if (divisions[owner] !== divisions[person.name] && days >= customs.stewardFrom) names.push(steward);
  if (holds.some((held) => duties[held] === rival)) names.push("audit");
  if (person.employment === "contractor" && customs.strictSites.includes(person.site)) names.push("personnel");
  return names;
}

export function route(request) {
  const person = people.get(request.requester);
  const names = [person.manager, ...(request.type === "purchase" ? forPurchase : forAccess)(request, person)];
  return names.map((name) => standIn(name, request.day)).filter((name) => name !== request.requester);
}
