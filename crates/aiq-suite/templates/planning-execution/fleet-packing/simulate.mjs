/** The number of hosts. Throws if the plan breaks a rule. */
export function simulate(region, plan) {
  if (!Array.isArray(plan) || !plan.every(Array.isArray)) throw new Error("a plan is a list of lists");
  const waiting = new Map(region.instances.map((instance) => [instance.id, instance]));
  plan.forEach((ids, index) => {
    const free = [...region.capacity];
    const services = new Set();
    for (const id of ids) {
      const instance = waiting.get(id);
      if (!waiting.delete(id)) throw new Error(`${id} is unknown or placed twice`);
      if (services.has(instance.service)) throw new Error(`host ${index + 1} runs ${instance.service} twice`);
      services.add(instance.service);
      instance.needs.forEach((need, resource) => (free[resource] -= need));
    }
    const short = free.findIndex((left) => left < 0);
    if (short >= 0) throw new Error(`host ${index + 1} is ${-free[short]} short of ${region.resources[short]}`);
  });
  if (waiting.size > 0) throw new Error(`${[...waiting.keys()][0]} is on no host`);
  return plan.length;
}
