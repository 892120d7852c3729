// Takes the tests that depend most directly on the change for their cost, by every declared kind of dependency.
const affected = new Map();

export function prepare(modules, tests) {
  const byPath = new Map(modules.map((module) => [module.path, module]));
  const meet = (a, b) => a.some((it) => b.includes(it));
  for (const edited of modules) {
    const closeness = (subject) =>
      Number(subject === edited) +
      Number(subject.imports.includes(edited.path)) +
      Number(meet(edited.emits, subject.handles) || meet(edited.writes, subject.reads));
    const worths = tests.map((test) => [test.name, closeness(byPath.get(test.subject)) / test.seconds]);
    affected.set(
      edited.path,
      worths.filter(([, worth]) => worth > 0),
    );
  }
}

export function select({ edits }) {
  const worths = edits.flatMap(([path]) => affected.get(path));
  return worths.sort((a, b) => b[1] - a[1]).map(([name]) => name);
}
