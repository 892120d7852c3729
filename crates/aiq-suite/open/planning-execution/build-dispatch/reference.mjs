// Works out each expected run time, and finds the assignment with the least sum.
import known from "./known.mjs";

let machinesByName;
let targetsByName;

export function prepare(machines, targets) {
  machinesByName = new Map(machines.map((it, at) => [it.name, { ...it, slowness: known.slowness[at] }]));
  targetsByName = new Map(
    targets.map(({ name, size }, at) => {
      const [toolchain, parallel, memory, store, work] = known.natures[at];
      return [name, { size, toolchain, parallel, memory, store, work }];
    }),
  );
}

function expected({ target, mode, files }, [name, last], hour) {
  const { size, toolchain, parallel, memory, store, work } = targetsByName.get(target);
  const machine = machinesByName.get(name);
  const { swapping, remote, backup, warm } = known.factors;
  let time = work * Math.sqrt(size) * (1 + files / 50) * machine.slowness[toolchain];
  time *= 1 - parallel + (parallel * 8) / machine.cores;
  if (memory * (mode === known.hungryMode ? 2 : 1) > machine.memory_gb) time *= swapping;
  if (store !== machine.site) time *= remote;
  if ((hour - known.backups[machine.rack] + 24) % 24 < 5) time *= backup;
  if (targetsByName.get(last).toolchain === toolchain && files <= known.warmUpTo) time *= warm;
  return time;
}

export function dispatch({ hour, idle, jobs }) {
  const times = jobs.map((job) => idle.map((machine) => expected(job, machine, hour)));
  // For each set of machines, the best way to run the first jobs on just those.
  const best = [{ total: 0, count: 0 }];
  for (let set = 1; set < 1 << idle.length; set++) {
    for (let place = 0; place < idle.length; place++) {
      if (!(set & (1 << place))) continue;
      const before = best[set ^ (1 << place)];
      const total = before.total + times[before.count][place];
      if (!best[set] || total < best[set].total) best[set] = { total, count: before.count + 1, place, before };
    }
  }
  const places = [];
  for (let step = best.at(-1); step.before; step = step.before) places.unshift(step.place);
  return places;
}
