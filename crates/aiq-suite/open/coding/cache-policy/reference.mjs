// Drops the entry with the fewest expected hits for the time that it would hold its place.
import known from "./known.mjs";

const visits = new Map();
const entries = new Map();

function chanceOfAnother(kind, request, id, format) {
  const count = visits.get(request.key);
  if (kind.sign === "op") return request.op === kind.closingOp ? 0 : 1;
  if (kind.sign === "count") return count < kind.count ? 1 : 0;
  const isWanted = {
    group: kind.groups.includes(known.groupOf[request.client]),
    kb: request.kb > kind.kb,
    format: kind.formats.includes(format),
    digit: kind.digits.includes(id[4]),
  }[kind.sign];
  return count === 5 ? 0 : isWanted ? 0.75 : 0.08;
}

function worth({ chance, gap, isRegular, time }, now) {
  const age = now - time;
  if (isRegular) return age > gap * 1.11 ? 0 : chance / Math.max(gap - age, gap * 0.1);
  const alive = chance * Math.exp(-age / gap);
  return alive / (alive + 1 - chance) / gap;
}

export function access(request, isFull) {
  const { key, time } = request;
  const [, route, id, format] = key.split(/[/.]/);
  const kind = known.kinds[known.kindOf[route]];
  visits.set(key, (visits.get(key) ?? 0) + 1);
  const gap = kind.slowGroups.includes(known.groupOf[request.client]) ? kind.slowGap : kind.gap;
  entries.set(key, { key, time, gap, isRegular: kind.isRegular, chance: chanceOfAnother(kind, request, id, format) });
  if (!isFull) return null;
  let worst = key;
  let least = Infinity;
  for (const entry of entries.values()) {
    const value = worth(entry, time);
    if (value >= least) continue;
    worst = entry.key;
    least = value;
  }
  entries.delete(worst);
  return worst;
}
