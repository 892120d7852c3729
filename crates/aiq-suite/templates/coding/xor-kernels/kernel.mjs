const WRAPPER = /^\s*export\s+function\s+mix\s*\(\s*x\s*,\s*y\s*\)\s*\{([^{}]*)\}\s*$/;
const STATEMENT = /^(?:(const|let)\s+)?([A-Za-z_$][\w$]*|y\[\d+\])\s*(\^?=)([^=]+)$/;

/** The number of XORs in a kernel's source. Throws unless it has the allowed form and computes `rows`. */
export function countXors(source, rows) {
  const body = WRAPPER.exec(source.replace(/\/\/.*/g, ""))?.[1];
  if (body === undefined) throw new Error("the file must hold only `export function mix(x, y) { ... }`");
  const sums = new Map(rows.map((_, word) => [`x[${word}]`, 1n << BigInt(word)]));
  const writable = new Set(rows.map((_, word) => `y[${word}]`));
  const read = (name) => {
    if (!sums.has(name)) throw new Error(`${name} is not an operand that has a value`);
    return sums.get(name);
  };
  let xors = 0;
  for (const statement of body.split(";").map((text) => text.trim()).filter(Boolean)) {
    const [, keyword, target, operator, right] = STATEMENT.exec(statement) ?? [];
    const allowed = keyword ? !sums.has(target) && !/^[xy]($|\[)/.test(target) : writable.has(target);
    if (!allowed) throw new Error(`this statement is not allowed: ${statement}`);
    const operands = right.split("^").map((text) => text.trim());
    if (operator === "^=") operands.push(target);
    sums.set(target, operands.map(read).reduce((sum, operand) => sum ^ operand));
    if (keyword === "let") writable.add(target);
    xors += operands.length - 1;
  }
  rows.forEach((row, word) => {
    const wanted = row.reduce((sum, input) => sum ^ read(`x[${input}]`), 0n);
    if (sums.get(`y[${word}]`) !== wanted) throw new Error(`y[${word}] is wrong`);
  });
  return xors;
}
