// A vote, in which a source weighs as much as it has agreed with earlier outcomes, and older reports weigh less.
const records = new Map();

export function prepare(sources) {
  for (const { name } of sources) records.set(name, { agreed: 5, seen: 10 });
}

export function resolve({ reports }) {
  const votes = new Map();
  for (const [source, value, age] of reports) {
    const { agreed, seen } = records.get(source);
    votes.set(value, (votes.get(value) ?? 0) + (agreed / seen) * Math.exp(-age / 60));
  }
  const [winner] = [...votes].reduce((best, other) => (other[1] > best[1] ? other : best));
  for (const [source, value] of reports) {
    const record = records.get(source);
    record.seen++;
    if (value === winner) record.agreed++;
  }
  return winner;
}
