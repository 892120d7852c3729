// Knows only the first layout that we had.
export function extract(line) {
  const stamp = line.match(/^\d{4}-\d\d-\d\dT[\d:]{8}/);
  const number = (key) => Number(line.match(`${key}=(\\d+)`)?.[1]) || null;
  return {
    time: stamp && Date.parse(`${stamp[0]}Z`) / 1000,
    level: line.match(/\[([A-Z]+)\]/)?.[1].toLowerCase() ?? "info",
    user: line.match(/user=(\w+)/)?.[1] ?? null,
    duration_ms: number("took"),
    bytes: number("bytes"),
    outcome: /code=0\b/.test(line) ? "ok" : null,
  };
}
