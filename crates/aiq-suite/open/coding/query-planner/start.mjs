// Starts from the smallest table, and then always takes the smallest one that has a join to those taken.
const rows = new Map();

export function prepare(tables) {
  for (const table of tables) rows.set(table.name, table.rows);
}

export function plan({ tables, joins }) {
  const bySize = [...tables.keys()].sort((a, b) => rows.get(tables[a]) - rows.get(tables[b]));
  const order = [bySize[0]];
  const isNext = (table) =>
    !order.includes(table) && joins.some((join) => join.includes(table) && join.some((it) => order.includes(it)));
  while (order.length < tables.length) order.push(bySize.find(isNext));
  return order;
}
