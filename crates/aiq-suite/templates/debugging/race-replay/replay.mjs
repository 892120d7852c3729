/** Throws unless the schedule reproduces the incident. */
export function replay({ before, after, journals }, schedule) {
  if (!Array.isArray(schedule)) throw new Error("a schedule is a list of worker names");
  const table = { ...before };
  const made = new Map(Object.keys(journals).map((worker) => [worker, 0]));
  schedule.forEach((worker, step) => {
    const entry = made.has(worker) && journals[worker][made.get(worker)];
    if (!entry) throw new Error(`step ${step}: ${JSON.stringify(worker)} has no call to make`);
    const [, shard, seen, stored] = entry.split(" ");
    if (table[shard] !== seen) throw new Error(`step ${step}: ${worker} sees ${table[shard]} in "${entry}"`);
    table[shard] = stored ?? seen;
    made.set(worker, made.get(worker) + 1);
  });
  for (const [worker, count] of made) {
    if (count < journals[worker].length) throw new Error(`${worker} has calls left`);
  }
  for (const [shard, state] of Object.entries(after)) {
    if (table[shard] !== state) throw new Error(`${shard} ends as ${table[shard]}, not ${state}`);
  }
  return true;
}
