import { answer, input, report } from "./harness.mjs";

const { columns, orders, weeks, limits } = input("source.json");

function figures(note) {
  const segments = answer("out/exclusions.json")[note].map((segment) =>
    Object.entries(segment).map(([column, value]) => [columns.indexOf(column), value]),
  );
  if (segments.length > limits[note]) throw new Error(`more than ${limits[note]} segments`);
  if (segments.some((segment) => segment.length !== 2 || segment.some(([at]) => at < 0))) {
    throw new Error("a segment is two conditions on different columns");
  }
  const sums = Array(weeks).fill(0);
  for (const [week, cents, values] of orders) {
    if (!segments.some(([[a, x], [b, y]]) => values[a] === x && values[b] === y)) sums[week] += cents;
  }
  return sums;
}

await report(Object.fromEntries(Object.keys(limits).map((note) => [note, () => figures(note)])));
