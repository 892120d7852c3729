// Holds inputs only. The expected results stay in expected/, where the submitted code cannot read them.
const { split } = await import(`${process.cwd()}/src/split.mjs`);

const cases = {
  rounding: [[100, [1, 1, 1]], [100, [1, 2, 4]], [5, [3, 0, 3, 3]], [1, [1, 2, 2]], [0, [4, 1]]],
  refunds: [[-100, [1, 1, 1]], [-7, [5, 0, 3]], [-1, [1, 2, 2]]],
  large: [[9007199254740991, [7, 11, 13]], [9007199254740881, [999983, 1000003, 17]]],
  errors: [[10, []], [10, [0, 0]], [10, [3, -1]], [1.5, [1]], [10, [0.5, 1]], [2 ** 53, [1]], [10, [1]]],
};

function attempt([cents, weights]) {
  try {
    return split(cents, weights);
  } catch (error) {
    return error.name;
  }
}

const print = console.log;
console.log = () => {};
const results = Object.entries(cases).map(([name, calls]) => [name, calls.map(attempt)]);
print(JSON.stringify(Object.fromEntries(results)));
