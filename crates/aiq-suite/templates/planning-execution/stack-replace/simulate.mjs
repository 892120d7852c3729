function demand(holds, reason) {
  if (!holds) throw new Error(reason);
}

/** The number of steps. Throws if the plan does not work. */
export function simulate(stack, plan) {
  demand(Array.isArray(plan), "a plan is a list");
  const byId = (items) => new Map(items.map((item) => [item.id, item]));
  const [kinds, desired, known] = [stack.kinds, stack.desired, [...stack.current, ...stack.desired]].map(byId);
  const kindOf = (id) => kinds.get(known.get(id).kind);
  const isBound = (id, other) => kindOf(id).boundTo.includes(kindOf(other).id);
  const instances = new Map([...known.keys()].map((id) => [id, []]));
  const existing = (id, place) => {
    demand(instances.get(id).length > 0, `${id} has no instance`);
    return instances.get(id).at(place);
  };
  const newest = (id) => existing(id, -1);
  const wanted = (id) => {
    demand(desired.has(id), `${id} is not desired`);
    return desired.get(id);
  };
  const boundLinks = ({ id, links }) => links.filter((link) => isBound(id, link.id));
  for (const { id, settings } of stack.current) instances.get(id).push({ id, settings });
  for (const { id, links } of stack.current) newest(id).links = links.map(newest);

  const steps = {
    create(id) {
      demand(instances.get(id).length < (kindOf(id).exclusive ? 1 : 2), `${id} cannot have another instance`);
      instances.get(id).push({ id, settings: wanted(id).settings, links: wanted(id).links.map(newest) });
    },
    update(id) {
      const [instance, { immutable }] = [newest(id), kindOf(id)];
      instance.settings = { ...wanted(id).settings, [immutable]: instance.settings[immutable] };
      instance.links = [...boundLinks(instance), ...wanted(id).links.filter((it) => !isBound(id, it)).map(newest)];
    },
    detach(id) {
      demand(!stack.protected.includes(id), `${id} is protected`);
      existing(id, 0).links = boundLinks(existing(id, 0));
    },
    destroy(id) {
      const oldest = existing(id, 0);
      for (const list of instances.values()) {
        if (list.some(({ links }) => links.includes(oldest))) throw new Error(`${list[0].id} still links to ${id}`);
      }
      demand(instances.get(id).length > 1 || !stack.protected.includes(id), `${id} is protected`);
      instances.get(id).shift();
    },
  };
  for (const step of plan) {
    const [, verb, id] = /^(create|update|detach|destroy) (.+)$/.exec(step) ?? [];
    demand(known.has(id), `${step} is unknown`);
    steps[verb](id);
  }

  for (const [id, { length }] of instances) {
    demand(length === Number(desired.has(id)), `${id} ends with ${length} instances`);
  }
  for (const { id, settings, links } of stack.desired) {
    const instance = newest(id);
    demand(Object.keys(settings).every((key) => settings[key] === instance.settings[key]), `${id} has wrong settings`);
    const linked = links.length === instance.links.length && links.every((it) => instance.links.includes(newest(it)));
    demand(linked, `${id} has wrong links`);
  }
  return plan.length;
}
