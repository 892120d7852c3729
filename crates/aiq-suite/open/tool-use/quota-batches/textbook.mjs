// Weighs operations by their rows and expands against a budget, which grows on success and shrinks on rejection.
let weights = [];
let budget = 800;

export function begin(operations) {
  weights = operations.map(([, , , rows, expands]) => (50 + rows / 2) * (1 + expands.length / 2));
}

export function size(from, rejected) {
  budget *= rejected ? 0.94 : 1.015;
  if (rejected) return Math.floor(rejected * 0.7);
  let count = 0;
  for (let left = budget; weights[from + count] <= left; count++) left -= weights[from + count];
  return Math.max(1, count);
}
