const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function merge(base, local, remote) {
  const merged = { ...remote };
  for (const [name, value] of Object.entries(local)) {
    if (!same(value, base[name])) merged[name] = value;
  }
  return { merged, __LIST__: [] };
}
