import { columnLetters, columnNumber } from "./grid.mjs";

const SIZE = { rows: __ROWS__, columns: __COLUMNS__ };
const [COLUMN, ROW] = [String.raw`\$?[A-Z]+`, String.raw`\$?[1-9]\d*`];
const AREA = `${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW}`;
const TOKEN = new RegExp(String.raw`"[^"]*"|((?:'(?:[^']|'')+'|\w+)!)?(${AREA})(?![\w.(!])|[\w.]+`, "g");

const same = (one, other) => one.toLowerCase() === other.toLowerCase();
const sheetOf = (prefix) => (prefix.startsWith("'") ? prefix.slice(1, -2).replaceAll("''", "'") : prefix.slice(0, -1));

function parse(area) {
  const ends = (pattern, read) => [...area.matchAll(pattern)].map(([, mark, text]) => ({ mark, at: read(text) }));
  return { rows: ends(/(\$?)(\d+)/g, Number), columns: ends(/(\$?)([A-Z]+)/g, columnNumber) };
}

function print({ rows, columns }) {
  const part = (end, spell) => (end ? end.mark + spell(end.at) : "");
  return [0, 1].map((side) => part(columns[side], columnLetters) + part(rows[side], String)).filter(Boolean).join(":");
}

/** The stretches that survive, as first, last and distance moved. */
function stretches({ kind, axis, at, count, to }) {
  const [size, after] = [SIZE[axis], at + count];
  if (kind === "insert") return [[1, at - 1, 0], [at, size - count, count]];
  if (kind === "delete") return [[1, at - 1, 0], [after, size, -count]];
  const passed = to < at ? [to, at - 1, count] : [after, to + count - 1, -count];
  return [[1, Math.min(at, to) - 1, 0], [at, after - 1, to - at], passed, [Math.max(at, to) + count, size, 0]];
}

function shift(ends, edit) {
  const places = stretches(edit).flatMap(([first, last, by]) => {
    const [low, high] = [Math.max(first, ends[0].at), Math.min(last, ends.at(-1).at)];
    return low <= high ? [low + by, high + by] : [];
  });
  ends[0].at = Math.min(...places);
  ends.at(-1).at = Math.max(...places);
}

export function adjust(formula, home, edit) {
  return formula.replace(TOKEN, (token, prefix = "", area) => {
    if (!area) return token;
    const axes = parse(area);
    const onGrid = () => Object.keys(SIZE).every((axis) => axes[axis].every(({ at }) => at >= 1 && at <= SIZE[axis]));
    if (!onGrid()) return token;
    if (edit.kind === "copy") {
      for (const [axis, ends] of Object.entries(axes)) {
        for (const end of ends) end.at += end.mark ? 0 : edit[axis];
        ends.sort((one, other) => one.at - other.at);
      }
    } else if (!same(prefix ? sheetOf(prefix) : home, edit.sheet)) {
      return token;
    } else if (edit.kind === "rename") {
      const name = /^\d|\W|^[a-z]+\d+$/i.test(edit.name) ? `'${edit.name.replaceAll("'", "''")}'` : edit.name;
      return prefix ? `${name}!${area}` : token;
    } else if (axes[edit.axis].length > 0) {
      shift(axes[edit.axis], edit);
    }
    return onGrid() ? prefix + print(axes) : "#REF!";
  });
}
