// Keeps the classes that have every method called on the receiver, and prefers those that the module imports.
const importsOf = new Map();
const byMethod = new Map();

export function prepare(classes, modules) {
  for (const { path, imports } of modules) importsOf.set(path, imports);
  for (const it of classes) {
    const inherited = classes.find(({ name }) => name === it.parent)?.methods ?? [];
    for (const method of new Set([...it.methods, ...inherited]))
      byMethod.set(method, [...(byMethod.get(method) ?? []), it]);
  }
}

export function resolve({ module, code }) {
  const [, receiver, method] = code.at(-1).match(/(\w+)\.(\w+)\(/);
  let candidates = byMethod.get(method);
  for (const line of code.toReversed()) {
    if (line.startsWith(`  ${receiver} =`)) break;
    if (!line.startsWith(`  ${receiver}.`)) continue;
    const able = byMethod.get(line.match(/\.(\w+)/)[1]);
    candidates = candidates.filter((it) => able.includes(it));
  }
  const chosen = candidates.find(({ name }) => importsOf.get(module).includes(name)) ?? candidates[0];
  return chosen.methods.includes(method) ? chosen.name : chosen.parent;
}
