// Gives the largest job the strongest machine, and so on down.
let strengths;
let sizes;

export function prepare(machines, targets) {
  strengths = new Map(machines.map((machine) => [machine.name, machine.cores * machine.memory_gb]));
  sizes = new Map(targets.map((target) => [target.name, target.size]));
}

const descending = (numbers) => [...numbers.keys()].sort((a, b) => numbers[b] - numbers[a]);

export function dispatch({ idle, jobs }) {
  const machineOrder = descending(idle.map(([name]) => strengths.get(name)));
  const jobOrder = descending(jobs.map(({ target, files }) => sizes.get(target) * Math.sqrt(files)));
  return jobs.map((_, at) => machineOrder[jobOrder.indexOf(at)]);
}
