// Gives each type an arena of its own, since objects of one type tend to live alike.
const arenas = new Map();

export function prepare(sites) {
  const types = [...new Set(sites.map(({ type }) => type))];
  for (const { name, type } of sites) arenas.set(name, types.indexOf(type));
}

export function place({ allocations }) {
  return allocations.map(([site]) => arenas.get(site));
}
