// The sift query language.

const MAX_STAGES = 24;
const MAX_ROWS = 5000;

const OPERATORS = new Map(
  Object.entries({
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => (b === 0 ? 0 : Math.floor(a / b)),
    "<": (a, b) => Number(a < b),
    ">": (a, b) => Number(a > b),
    "=": (a, b) => Number(a === b),
    and: (a, b) => Number(a !== 0 && b !== 0),
    or: (a, b) => Number(a !== 0 || b !== 0),
    not: (a) => Number(a === 0),
    if: (condition, a, b) => (condition !== 0 ? a : b),
  }),
);

function field(row, name) {
  if (!Object.hasOwn(row, name)) throw new Error(`there is no field ${name}`);
  return row[name];
}

function evaluate(row, tokens) {
  const stack = [];
  for (const token of tokens) {
    const operator = OPERATORS.get(token);
    if (!operator) stack.push(/^-?\d+$/.test(token) ? Number(token) : field(row, token));
    else if (stack.length < operator.length) throw new Error(`${token} lacks an operand`);
    else stack.push(operator(...stack.splice(-operator.length)));
  }
  if (stack.length !== 1) throw new Error(`the expression leaves ${stack.length} values`);
  return stack[0];
}

/** Whether two rows are in one run, by a clause such as `by host team`. */
function sameRun([by, ...keys]) {
  if (by !== undefined && (by !== "by" || keys.length === 0)) throw new Error("expected by FIELD...");
  return (row, other) => other !== undefined && keys.every((key) => field(row, key) === field(other, key));
}

function only(operands, count) {
  if (operands.length !== count) throw new Error(`expected ${count} operands`);
  return operands;
}

const running =
  (first, next) =>
  (rows, [name, source, ...clause]) => {
    const same = sameRun(clause);
    let carried;
    return rows.map((row, index) => {
      const [value, before] = [field(row, source), rows[index - 1]];
      carried = same(row, before) ? next(carried, value, before[source]) : first(value);
      return { ...row, [name]: carried };
    });
  };

const STAGES = {
  let: (rows, [name, ...tokens]) => rows.map((row) => ({ ...row, [name]: evaluate(row, tokens) })),
  keep: (rows, tokens) => rows.filter((row) => evaluate(row, tokens) !== 0),
  sort(rows, operands) {
    const [key] = only(operands, 1);
    return rows.toSorted((a, b) => Number(field(a, key) > field(b, key)) - Number(a[key] < b[key]));
  },
  flip(rows, operands) {
    only(operands, 0);
    return rows.toReversed();
  },
  sum: running((value) => value, (carried, value) => carried + value),
  peak: running((value) => value, (carried, value) => (value > carried ? value : carried)),
  prev: running(() => 0, (carried, value, before) => before),
  last(rows, clause) {
    const same = sameRun(clause);
    return rows.filter((row, index) => !same(row, rows[index + 1]));
  },
  twice(rows, operands) {
    const [name] = only(operands, 1);
    if (rows.length * 2 > MAX_ROWS) throw new Error(`a stream has at most ${MAX_ROWS} rows`);
    return rows.flatMap((row) => [0, 1].map((copy) => ({ ...row, [name]: copy })));
  },
};

/** The rows that a query shows, each as a list. */
export function sift(query, table) {
  const lines = query.split("\n").map((line) => line.split("#")[0].trim());
  const stages = lines.filter(Boolean).map((line) => line.split(/\s+/));
  if (stages.length > MAX_STAGES) throw new Error(`a query has at most ${MAX_STAGES} stages`);
  const [ending, ...columns] = stages.pop() ?? [];
  if (ending !== "show") throw new Error("a query ends with show");
  let rows = table;
  for (const [verb, ...operands] of stages) {
    try {
      if (!Object.hasOwn(STAGES, verb)) throw new Error("there is no such stage here");
      rows = STAGES[verb](rows, operands);
    } catch (error) {
      throw new Error(`${[verb, ...operands].join(" ")}: ${error.message}`, { cause: error });
    }
  }
  return rows.map((row) => columns.map((name) => field(row, name)));
}
