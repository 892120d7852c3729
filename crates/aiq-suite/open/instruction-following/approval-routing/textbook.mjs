// Applies the written policy, and asks for nothing more.
let policy;
let managers;
let owners;
let absencesOf;

export function prepare(given, people, systems, absences) {
  policy = given;
  managers = new Map(people.map((person) => [person.name, person.manager]));
  owners = new Map(systems.map((system) => [system.name, system.owner]));
  absencesOf = new Map(people.map((person) => [person.name, []]));
  for (const absence of absences) absencesOf.get(absence.person).push(absence);
}

function standIn(name, day) {
  const absence = absencesOf.get(name)?.find(({ first, last }) => first <= day && day <= last);
  return absence ? standIn(absence.delegate, day) : name;
}

export function route({ day, requester, type, price, system, role }) {
  const names = [managers.get(requester)];
  if (type === "purchase" && price >= policy.finance_from) names.push("finance");
  if (type === "access") names.push(owners.get(system));
  if (policy.security_roles.includes(role)) names.push("security");
  return names.map((name) => standIn(name, day)).filter((name) => name !== requester);
}
