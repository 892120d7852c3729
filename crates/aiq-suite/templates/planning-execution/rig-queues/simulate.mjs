// The lab's rules.

function queuesOf(campaign, plan) {
  const unplanned = new Map();
  for (const { steps } of campaign.builds) {
    steps.forEach((step, index) => unplanned.set(step.id, { ...step, previous: steps[index - 1]?.id }));
  }
  const queues = Object.entries(plan).map(([id, queue]) => {
    const rig = campaign.rigs.find((candidate) => candidate.id === id);
    if (!rig) throw new Error(`there is no rig ${id}`);
    if (!Array.isArray(queue)) throw new Error(`the queue of ${id} is not a list`);
    const steps = queue.map((name) => {
      const step = unplanned.get(name);
      if (!step) throw new Error(`${name} is unknown or queued twice`);
      if (!Object.hasOwn(step.minutes, id)) throw new Error(`${id} cannot run ${name}`);
      unplanned.delete(name);
      return { ...step, minutes: step.minutes[id] };
    });
    return { outages: rig.outages, steps, free: 0 };
  });
  if (unplanned.size > 0) throw new Error(`${[...unplanned.keys()][0]} is in no queue`);
  return queues;
}

/** The minute at which the last step ends. Throws if the plan cannot run. */
export function simulate(campaign, plan) {
  const queues = queuesOf(campaign, plan);
  const ended = new Map();
  const ready = ({ steps: [step] }) => step && (!step.previous || ended.has(step.previous));
  for (let queue = queues.find(ready); queue; queue = queues.find(ready)) {
    const step = queue.steps.shift();
    let start = Math.max(queue.free, step.previous ? ended.get(step.previous) + step.soak : 0);
    for (const [from, to] of queue.outages) {
      if (start < to && start + step.minutes > from) start = to;
    }
    queue.free = start + step.minutes;
    ended.set(step.id, queue.free);
  }
  const stuck = queues.flatMap(({ steps }) => steps.slice(0, 1).map((step) => step.id));
  if (stuck.length > 0) throw new Error(`deadlock: ${stuck.join(", ")} can never start`);
  return Math.max(...ended.values());
}
