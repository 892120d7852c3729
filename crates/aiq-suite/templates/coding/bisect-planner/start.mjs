import { History } from "./history.mjs";

function walk([newest, ...older]) {
  if (older.length === 0) return { culprits: [newest] };
  return { build: older[0], good: { culprits: [newest] }, bad: walk(older) };
}

export function plan({ commits, good, bad }) {
  const history = new History(commits);
  const line = [];
  for (let id = bad[0]; id !== undefined && !good.includes(id); [id] = history.parents(id)) line.push(id);
  return walk(line);
}
