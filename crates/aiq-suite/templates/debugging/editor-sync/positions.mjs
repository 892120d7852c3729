function units(character, encoding) {
  if (encoding === "utf-32") return 1;
  if (encoding === "utf-16") return character.length;
  const point = character.codePointAt(0);
  if (point < 0x80) return 1;
  if (point < 0x800) return 2;
  return point < 0x10000 ? 3 : 4;
}

export function width(text, encoding) {
  let total = 0;
  for (const character of text) total += units(character, encoding);
  return total;
}

/** Where each line starts and ends in the string. */
export function linesOf(text) {
  const lines = [];
  let start = 0;
  for (const match of text.matchAll(/\r\n|\r|\n/g)) {
    lines.push({ start, end: match.index });
    start = match.index + match[0].length;
  }
  return [...lines, { start, end: text.length }];
}

/** The index in the string that a position stands for. */
export function offsetAt(text, [line, column], encoding) {
  const lines = linesOf(text);
  if (line >= lines.length) return text.length;
  let offset = lines[line].start;
  let left = column;
  for (const character of text.slice(offset, lines[line].end)) {
    // #if ROUNDS_UP
    if (left <= 0) break;
    // #else
    if (left < units(character, encoding)) break;
    // #end
    left -= units(character, encoding);
    offset += character.length;
  }
  return offset;
}
