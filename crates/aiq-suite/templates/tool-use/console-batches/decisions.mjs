/** Maps the id of each queued batch to `send` or `hold`. Throws unless each has exactly one decision. */
export function parseDecisions(text, ids) {
  const queued = new Set(ids);
  const decisions = new Map();
  for (const [index, line] of text.split("\n").entries()) {
    const [decision, id, ...rest] = line.trim().split(/\s+/);
    if (decision === "") continue;
    if (!["send", "hold"].includes(decision) || !queued.has(id) || rest.length > 0) {
      throw new Error(`line ${index + 1}: expected send or hold, and the id of a queued batch`);
    }
    if (decisions.has(id)) throw new Error(`line ${index + 1}: ${id} is decided twice`);
    decisions.set(id, decision);
  }
  const missing = ids.find((id) => !decisions.has(id));
  if (missing) throw new Error(`${missing} has no decision`);
  return decisions;
}
