/** Overlays the rows of a table. Throws if the offsets are malformed or two actions collide. */
export function pack(states, offsets) {
  const isOffset = (offset) => Number.isInteger(offset) && Math.abs(offset) <= 100_000;
  if (!Array.isArray(offsets) || offsets.length !== states.length || !offsets.every(isOffset)) {
    throw new Error(`the offsets must be ${states.length} whole numbers`);
  }
  const base = Math.min(...states.map((pairs, state) => offsets[state] + pairs[0][0]));
  const cells = [];
  states.forEach((pairs, state) => {
    for (const [token, action] of pairs) {
      const cell = offsets[state] + token - base;
      if (cells[cell]) throw new Error(`states ${cells[cell].state} and ${state} collide`);
      cells[cell] = { state, action };
    }
  });
  return { base, offsets, cells };
}

/** The action, or null for a syntax error. */
export function lookUp({ base, offsets, cells }, state, token) {
  const cell = cells[offsets[state] + token - base];
  return cell?.state === state ? cell.action : null;
}
