import { input, report, text } from "./harness.mjs";

/** The text of each cell, by week and person. */
function read(name, people) {
  const weeks = people.map((_, at) => `W${String(at + 1).padStart(2, "0")}`);
  const lines = text(`rotas/${name}.txt`).trimEnd().split(/\r?\n/);
  let table = lines.map((line) => line.split("__SEPARATOR__"));
  const size = people.length + 1;
  if (table.length !== size || table.some((row) => row.length !== size)) throw new Error(`it needs ${size} lines of ${size} fields`);
  const corners = ["week", "person"];
  // #if !WEEKS_DOWN
  corners.reverse();
  table = table.map((_, column) => table.map((row) => row[column]));
  // #end
  const [header, ...rows] = table;
  const labelled = header[0] === corners[0] && people.every((person, at) => header[at + 1] === person);
  if (!labelled || rows.some((row, at) => row[0] !== weeks[at])) throw new Error("a heading or a row's label is wrong");
  return rows.map((row) => row.slice(1));
}

function unfilled(name, { people, duties, pins }) {
  const known = new Set(duties);
  const had = people.map(() => new Set());
  let count = 0;
  read(name, people).forEach((cells, week) => {
    const taken = new Set();
    cells.forEach((duty, person) => {
      const fault = (what) => new Error(`${people[person]} in week ${week + 1} ${what}`);
      const pin = pins[week][person];
      if (pin !== null && duty !== duties[pin]) throw fault("breaks a pin");
      if (duty === "__UNFILLED__") {
        count += 1;
        return;
      }
      if (!known.has(duty)) throw fault("has no known duty");
      if (taken.has(duty) || had[person].has(duty)) throw fault("repeats a duty");
      taken.add(duty);
      had[person].add(duty);
    });
  });
  return count;
}

const aspects = {};
for (const [name, site] of Object.entries(input("sites.json"))) {
  let count;
  for (const [tier, limit] of Object.entries(site.limits)) {
    aspects[`${name}-${tier}`] = () => {
      count ??= unfilled(name, site);
      return count <= limit || `leaves ${count} cells unfilled`;
    };
  }
}
await report(aspects);
