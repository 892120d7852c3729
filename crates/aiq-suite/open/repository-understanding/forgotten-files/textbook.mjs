// Names the files that share their name with the most changed files, and prefers those in the same top folder.
const byStem = new Map();

const stem = (path) => path.slice(path.lastIndexOf("/") + 1, path.lastIndexOf("."));
const top = (path) => path.slice(0, path.indexOf("/"));

export function prepare(files) {
  for (const { path } of files) byStem.set(stem(path), [...(byStem.get(stem(path)) ?? []), path]);
}

export function remind({ paths }) {
  const votes = new Map();
  for (const changed of paths) {
    for (const path of byStem.get(stem(changed))) {
      if (!paths.includes(path)) votes.set(path, (votes.get(path) ?? 0) + (top(path) === top(changed) ? 1.1 : 1));
    }
  }
  return [...votes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3)
    .map(([path]) => path);
}
