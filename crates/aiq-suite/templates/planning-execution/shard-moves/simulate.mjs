const isList = (value) => Array.isArray(value) && value.every(Array.isArray);

/** The number of rounds. Throws if the plan breaks a rule. */
export function simulate(cluster, plan) {
  if (!isList(plan) || !plan.every(isList)) throw new Error("a plan is a list of lists of pairs");
  const free = new Map([...Object.entries(cluster.free), ["archive", Infinity]]);
  const shards = new Map(cluster.shards.map((shard) => [shard.id, { ...shard, on: shard.from }]));
  plan.forEach((round, index) => {
    const refuse = (reason) => {
      throw new Error(`round ${index + 1}: ${reason}`);
    };
    const done = new Set();
    const once = (subject, verb) => {
      if (subject !== "archive" && done.has(subject + verb)) refuse(`${subject} ${verb} twice`);
      done.add(subject + verb);
    };
    for (const [id, place] of round) {
      const shard = shards.get(id) ?? refuse(`there is no shard ${id}`);
      const room = free.get(place) ?? refuse(`there is no node ${place}`);
      if (place === shard.on) refuse(`${id} is already on ${place}`);
      if (room < shard.size) refuse(`${id} needs ${shard.size} GB and ${place} has ${room}`);
      once(id, "moves");
      once(shard.on, "sends");
      once(place, "receives");
    }
    for (const [id, place] of round) {
      const shard = shards.get(id);
      free.set(place, free.get(place) - shard.size).set(shard.on, free.get(shard.on) + shard.size);
      shard.on = place;
    }
  });
  for (const { id, on, to } of shards.values()) {
    if (on !== to) throw new Error(`${id} ends on ${on}, not ${to}`);
  }
  return plan.length;
}
