import { answer, input, report, text } from "./harness.mjs";

// The scope gate keeps the journals as they were minted. Once every transaction has replayed,
// each service has made all its moves, so it can only be in its final state.
function judge(cluster) {
  const order = text(`out/${cluster}.txt`).trim().split(/\s+/);
  const state = answer(`clusters/${cluster}/snapshots.json`).before;
  const entries = text(`clusters/${cluster}/journal.jsonl`).trim().split("\n").map((line) => JSON.parse(line));
  const open = new Map(entries.map((entry) => [entry.id, entry]));
  for (const [index, id] of order.entries()) {
    if (!open.has(id)) return `${id} is unknown or listed twice`;
    const { place, changes } = open.get(id);
    open.delete(id);
    if (index + 1 < place[0] || index + 1 > place[1]) return `${id} cannot be at ${index + 1}`;
    for (const [service, [from, to]] of Object.entries(changes)) {
      if (state[service] !== from) return `${id} finds ${service} ${state[service]}, not ${from}`;
      state[service] = to;
    }
  }
  return open.size === 0 || `${open.size} transactions are missing`;
}

await report(Object.fromEntries(input("clusters.json").map((cluster) => [cluster, () => judge(cluster)])));
