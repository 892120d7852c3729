import { input, report, text } from "./harness.mjs";

function keptLinks(name, wiki) {
  const rows = text(`redirects/${name}.txt`).split("\n").map((line) => line.trim()).filter(Boolean);
  const [paths, ids] = [wiki.paths, wiki.ids].map((names) => new Map(names.map((it, at) => [it, at])));
  const [to, taken] = [new Map(), new Set()];
  for (const row of rows) {
    const [path, id, extra] = row.split(/\s+/);
    if (extra || !paths.has(path) || !ids.has(id)) throw new Error(`not an old path and a new id: ${row}`);
    if (to.has(paths.get(path)) || taken.has(id)) throw new Error(`a page is named twice: ${row}`);
    to.set(paths.get(path), ids.get(id));
    taken.add(id);
  }
  const lost = wiki.known.find(([path, id]) => to.get(path) !== id);
  if (lost) throw new Error(`the confirmed redirect of ${wiki.paths[lost[0]]} is missing`);
  let kept = 0;
  for (const [from, id] of to) kept += wiki.old[from].filter((page) => wiki.new[id].includes(to.get(page))).length;
  return kept;
}

const aspects = {};
for (const [name, wiki] of Object.entries(input("wikis.json"))) {
  let kept;
  for (const [tier, target] of Object.entries(wiki.targets)) {
    aspects[`${name}-${tier}`] = () => {
      kept ??= keptLinks(name, wiki);
      return kept >= target || `keeps ${kept} links, not ${target}`;
    };
  }
}
await report(aspects);
