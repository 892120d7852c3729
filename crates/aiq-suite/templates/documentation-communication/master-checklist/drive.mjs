import { input, report, text } from "./harness.mjs";

function length(name, runbooks) {
  const called = new Map(Object.keys(runbooks).map((site) => [site, []]));
  const items = text(`checklists/${name}.md`).split("\n").map((line) => line.trim()).filter((line) => /^\d+\./.test(line));
  items.forEach((item, at) => {
    const [, number, step, list] = /^(\d+)\.\s+(\w+):(.*)$/.exec(item) ?? [];
    if (Number(number) !== at + 1) throw new Error(`item ${at + 1} is malformed or misnumbered`);
    const sites = list.split(",").map((site) => site.trim()).filter(Boolean);
    if (new Set(sites).size < sites.length || !sites.every((site) => called.has(site))) {
      throw new Error(`item ${number} has a repeated or unknown site`);
    }
    for (const site of sites) called.get(site).push(step);
  });
  for (const [site, steps] of called) {
    if (steps.join(", ") !== runbooks[site]) throw new Error(`${site} is not given its runbook`);
  }
  return items.length;
}

const aspects = {};
for (const [name, { runbooks, limits }] of Object.entries(input("drills.json"))) {
  let items;
  for (const [tier, limit] of Object.entries(limits)) {
    aspects[`${name}-${tier}`] = () => {
      items ??= length(name, runbooks);
      return items <= limit || `has ${items} items, over ${limit}`;
    };
  }
}
await report(aspects);
