export function adjust(formula, home, edit) {
  if (edit.kind !== "insert" || edit.axis !== "rows") throw new Error(`${edit.kind} is not supported here yet`);
  if (edit.sheet !== home) return formula;
  return formula.replace(/([A-Z]+\$?)(\d+)/g, (cell, column, row) =>
    Number(row) < edit.at ? cell : `${column}${Number(row) + edit.count}`,
  );
}
