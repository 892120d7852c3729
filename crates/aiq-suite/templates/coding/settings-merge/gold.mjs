import { isDeepStrictEqual as same } from "node:util";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const listOf = (test) => (value) => Array.isArray(value) && value.every(test);
const isTags = listOf((tag) => typeof tag === "string");
const isRecords = listOf((record) => typeof record?.__KEY__ === "string");

function arrange([base, local, remote], survivors) {
  const shared = (side) => [...side.keys()].filter((id) => base.has(id) && local.has(id) && remote.has(id));
  const sides = same(shared(base), shared(local)) ? [remote, local] : [local, remote];
  const [order, others] = sides.map((side) => [...side.keys()].filter((id) => survivors.has(id)));
  others.forEach((id, at) => order.includes(id) || order.splice(order.indexOf(others[at - 1]) + 1, 0, id));
  return order.map((id) => survivors.get(id));
}

export function merge(...documents) {
  const conflicts = [];

  function members(maps, path) {
    const names = new Set(maps.flatMap((map) => [...map.keys()]));
    const below = (name) => `${path}/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    const entries = [...names].map((name) => [name, value(name, below(name), maps.map((map) => map.get(name)))]);
    return new Map(entries.filter((entry) => entry[1] !== undefined));
  }

  function value(name, path, versions) {
    const [base, local, remote] = versions;
    const all = (test) => test(local) && test(remote) && (base === undefined || test(base));
    if (all(isObject)) return Object.fromEntries(members(versions.map((it) => new Map(Object.entries(it ?? {}))), path));
    if (name === "uses" && all(Number.isFinite)) return Math.max(0, local + remote - (base ?? 0));
    if (name === "tags" && all(isTags)) {
      const stays = (tag) => !base?.includes(tag) || (local.includes(tag) && remote.includes(tag));
      return [...new Set([...local, ...remote])].filter(stays).sort();
    }
    if (name === "panels" && all(isRecords)) {
      const maps = versions.map((list = []) => new Map(list.map((record) => [record.__KEY__, record])));
      return arrange(maps, members(maps, path));
    }
    if (same(local, base) || same(local, remote)) return remote;
    if (same(remote, base)) return local;
    conflicts.push(path);
    return [__WINNER__, local, remote].find((side) => side !== undefined);
  }

  const merged = value("", "", documents);
  return { merged, __LIST__: conflicts.sort() };
}
