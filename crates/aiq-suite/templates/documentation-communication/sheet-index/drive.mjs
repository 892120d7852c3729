import { input, report, text } from "./harness.mjs";

const [FIRST_ROW, FIRST_COLUMN] = ["__FIRST_ROW__", "__FIRST_COLUMN__"];
const OPPOSITE = { north: "south", south: "north", west: "east", east: "west" };

const cells = (line) => line.replace(/^\||\|$/g, "").split("|").map((cell) => cell.replace(/[`*]/g, "").trim());

/** The sheets as the key plan lays them out. Throws unless it places each once. */
function layout(name, { rows, columns, sheets }) {
  const lines = text(`binder/${name}.md`).split("\n").map((line) => line.trim());
  const body = lines.filter((line) => line.startsWith("|")).slice(2).map(cells);
  if (body.length !== rows) throw new Error(`the table has ${body.length} rows, not ${rows}`);
  const unplaced = new Map(sheets.map(([scan, north, east, south, west]) => [scan, { north, east, south, west }]));
  return body.map(([letter, ...scans], row) => {
    const due = String.fromCharCode(65 + row);
    if (letter !== due || scans.length !== columns) throw new Error(`expected row ${due} with ${columns} scans`);
    return scans.map((scan) => {
      const sheet = unplaced.get(scan);
      if (!unplaced.delete(scan)) throw new Error(`${scan.slice(0, 40)} is unknown or repeated`);
      return sheet;
    });
  });
}

function countMismatches(grid) {
  const differs = (sheet, side, other) => other && (!sheet[side] || sheet[side] !== other[OPPOSITE[side]]);
  let count = 0;
  grid.forEach((sheets, row) => {
    sheets.forEach((sheet, column) => {
      if (differs(sheet, FIRST_ROW, grid[row - 1]?.[column])) count += 1;
      if (differs(sheet, FIRST_COLUMN, sheets[column - 1])) count += 1;
    });
  });
  return count;
}

const aspects = {};
for (const [name, drawing] of Object.entries(input("drawings.json"))) {
  let count;
  for (const [tier, limit] of Object.entries(drawing.mismatches)) {
    aspects[`${name}-${tier}`] = () => {
      count ??= countMismatches(layout(name, drawing));
      return count <= limit || `has ${count} mismatches, over ${limit}`;
    };
  }
}
await report(aspects);
