// Sends a request to the requester's manager, and to the system's owner if it has one.
let managers;
let owners;

export function prepare(policy, people, systems) {
  managers = new Map(people.map((person) => [person.name, person.manager]));
  owners = new Map(systems.map((system) => [system.name, system.owner]));
}

export function route({ requester, system }) {
  return [managers.get(requester), owners.get(system)].filter(Boolean);
}
