let allTests = [];

export function prepare(modules, tests) {
  allTests = tests;
}

/** The tests of the edited modules. */
export function select({ edits }) {
  const paths = edits.map(([path]) => path);
  return allTests.filter((test) => paths.includes(test.subject)).map((test) => test.name);
}
