// Drops the entry with the fewest expected hits for the time that it would hold its place.
import known from "./known.mjs";

const routes = new Map(known.routes.map((route) => [route.name, route]));
const visits = new Map();
const entries = new Map();

function chanceOfAnother(route, request, id, format) {
  if (route.sign === "op") return request.op === route.closingOp ? 0 : 1;
  if (route.sign === "count") return visits.get(request.key) < route.count ? 1 : 0;
  const isWanted = {
    agent: route.agents.includes(request.agent),
    kb: request.kb > route.kb,
    format: route.formats.includes(format),
    digit: route.digits.includes(id[5]),
  }[route.sign];
  return isWanted ? 0.78 : 0.08;
}

function worth({ chance, gap, isRegular, time }, now) {
  const age = now - time;
  if (isRegular) return age > gap * 1.06 ? 0 : chance / Math.max(gap - age, gap * 0.05);
  const alive = chance * Math.exp(-age / gap);
  return alive / (alive + 1 - chance) / gap;
}

export function access(request, isFull) {
  const { key, time } = request;
  const [, name, id, format] = key.split(/[/.]/);
  const route = routes.get(name);
  visits.set(key, (visits.get(key) ?? 0) + 1);
  const gap = route.slowRegions.includes(request.region) ? route.slowGap : route.gap;
  entries.set(key, { key, time, gap, isRegular: route.isRegular, chance: chanceOfAnother(route, request, id, format) });
  if (!isFull) return null;
  let worst = key;
  let least = Infinity;
  for (const entry of entries.values()) {
    const value = worth(entry, time);
    if (value < least) [worst, least] = [entry.key, value];
  }
  entries.delete(worst);
  return worst;
}
