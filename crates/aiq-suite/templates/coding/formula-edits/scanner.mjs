import { columnLetters, columnNumber, SIZE } from "./grid.mjs";

function moved(line, { kind, axis, at, count, to }) {
  const inBlock = line >= at && line < at + count;
  if (kind === "insert") return line < at ? [line] : [line + count].filter((it) => it <= SIZE[axis]);
  const closedUp = line < at ? line : line - count;
  if (kind === "delete") return inBlock ? [] : [closedUp];
  return [inBlock ? line - at + to : closedUp + (closedUp >= to ? count : 0)];
}

function corner(text) {
  const [, columnMark, letters, rowMark, digits] = /^(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?$/.exec(text) ?? [];
  return { columns: letters && [columnMark, columnNumber(letters)], rows: digits && [rowMark, Number(digits)] };
}

const fits = (end) => Object.keys(SIZE).every((axis) => !end[axis] || (end[axis][1] > 0 && end[axis][1] <= SIZE[axis]));
const spell = ({ columns, rows }) => (columns ? columns[0] + columnLetters(columns[1]) : "") + (rows?.join("") ?? "");

function rewrite(prefix, word, home, edit) {
  const ends = word.split(":").map(corner);
  const [first, last] = [ends[0], ends.at(-1)];
  if (!ends.every(fits) || (ends.length === 1 && !(first.rows && first.columns))) return prefix + word;
  const sheet = prefix.slice(0, -1).replace(/'(.?)/g, "$1") || home;
  const concerned = sheet.toUpperCase() === edit.sheet?.toUpperCase();
  if (edit.kind === "rename" && concerned && prefix) {
    const plain = /^[A-Za-z_]\w*$/.test(edit.name) && !/^[A-Za-z]+\d+$/.test(edit.name);
    return `${plain ? edit.name : `'${edit.name.split("'").join("''")}'`}!${word}`;
  }
  for (const axis of Object.keys(SIZE).filter((it) => first[it])) {
    if (edit.kind === "copy") {
      for (const end of ends) if (end[axis][0] === "") end[axis][1] += edit[axis];
      if (first[axis][1] > last[axis][1]) [first[axis], last[axis]] = [last[axis], first[axis]];
    } else if (concerned && edit.axis === axis) {
      const lines = [];
      for (let line = first[axis][1]; line <= last[axis][1]; line += 1) lines.push(...moved(line, edit));
      [first[axis][1], last[axis][1]] = [Math.min(...lines), Math.max(...lines)];
    }
  }
  return ends.every(fits) ? prefix + ends.map(spell).join(":") : "#REF!";
}

/** Cuts the formula into words, and follows every row or column of a range one by one. */
export function adjust(formula, home, edit) {
  const tokens = formula.match(/(?:"[^"]*")+|(?:'[^']*')+!|[\w.$:]+[!(]?|./gs);
  let [result, prefix] = ["", ""];
  for (const token of tokens) {
    if (token.length > 1 && token.endsWith("!")) {
      prefix = token;
      continue;
    }
    result += /^[\w$:]+$/.test(token) ? rewrite(prefix, token, home, edit) : prefix + token;
    prefix = "";
  }
  return result;
}
