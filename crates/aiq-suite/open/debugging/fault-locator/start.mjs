let names = [];
let coverage = new Map();

export function prepare(functions, tests) {
  names = functions.map(({ name }) => name);
  coverage = new Map(tests.map(({ name, covers }) => [name, covers]));
}

/** The functions that the first failing test calls. */
export function locate({ failed }) {
  const [[test]] = failed;
  return coverage
    .get(test)
    .slice(0, 10)
    .map((at) => names[at]);
}
