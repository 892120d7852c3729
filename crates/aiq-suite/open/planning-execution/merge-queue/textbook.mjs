// Forms small batches, as group testing advises, with changes of like size together and each directory apart.
const MOST = 2;

const directories = ({ files }) => files.map((path) => path.split("/")[0]);

export function split(changes) {
  const touched = changes.map(directories);
  const overlap = (one, other) => touched[one].some((directory) => touched[other].includes(directory));
  const batches = [];
  for (const at of [...changes.keys()].sort((a, b) => changes[a].lines - changes[b].lines)) {
    const batch = batches.find((it) => it.length < MOST && !it.some((other) => overlap(at, other)));
    if (batch) batch.push(at);
    else batches.push([at]);
  }
  return batches;
}
