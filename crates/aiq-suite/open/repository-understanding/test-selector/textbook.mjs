// Takes the tests that depend most directly on the change for their cost, by every declared kind of dependency.
const meet = (a, b) => a.some((it) => b.includes(it));
const affected = new Map();

export function prepare(modules, tests) {
  for (const edited of modules) {
    const closeness = (subject) =>
      Number(subject === edited) +
      Number(subject.imports.includes(edited.path)) +
      Number(meet(edited.emits, subject.handles) || meet(edited.writes, subject.reads));
    const near = new Map(modules.filter(closeness).map((subject) => [subject.path, closeness(subject)]));
    const reached = tests.filter((test) => near.has(test.subject));
    const worths = reached.map((test) => [test.name, near.get(test.subject) / test.seconds]);
    affected.set(edited.path, worths);
  }
}

export function select({ edits }) {
  const worths = edits.flatMap(([path]) => affected.get(path));
  return worths.sort((a, b) => b[1] - a[1]).map(([name]) => name);
}
