// Spreads the replicas over racks first, and then over models.
let byName;

export function prepare(hosts) {
  byName = new Map(hosts.map((host) => [host.name, host]));
}

export function place(candidates) {
  const hosts = candidates.map((name) => byName.get(name));
  const alike = (a, b) => 3 * Number(a.rack === b.rack) + Number(a.model === b.model);
  let best = { overlap: Infinity };
  for (let first = 0; first < hosts.length; first++) {
    for (let second = first + 1; second < hosts.length; second++) {
      for (let third = second + 1; third < hosts.length; third++) {
        const [a, b, c] = [hosts[first], hosts[second], hosts[third]];
        const overlap = alike(a, b) + alike(a, c) + alike(b, c);
        if (overlap < best.overlap) best = { overlap, names: [a.name, b.name, c.name] };
      }
    }
  }
  return best.names;
}
