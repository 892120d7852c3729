const canonical = (value) =>
  JSON.stringify(value, (_, it) => (it && typeof it === "object" && !Array.isArray(it) ? { fields: Object.keys(it).sort().map((key) => [key, canonical(it[key])]).join() } : it));
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

function kind(name, value) {
  if (!Array.isArray(value)) return value && typeof value === "object" ? "object" : name === "uses" && typeof value === "number" && name;
  const ids = name === "panels" ? value.map((record) => record?.__KEY__) : value;
  return ["panels", "tags"].includes(name) && ids.every((id) => typeof id === "string") && name;
}

function order([base, local, remote], survivors) {
  const ranks = local.filter((id) => base.includes(id) && remote.includes(id)).map((id) => base.indexOf(id));
  const [leader, other] = ranks.some((rank, at) => rank < ranks[at - 1]) ? [local, remote] : [remote, local];
  const runs = new Map([null, ...leader.filter((id) => id in survivors)].map((id) => [id, id === null ? [] : [id]]));
  let run = runs.get(null);
  for (const id of other.filter((it) => it in survivors)) {
    if (runs.has(id)) run = runs.get(id);
    else run.push(id);
  }
  return [...runs.values()].flat().map((id) => survivors[id]);
}

/** Works breadth first from a queue, and puts lists of records in order at the end. */
export function merge(...documents) {
  const [top, conflicts, lists] = [{}, [], []];
  const queue = [[top, "merged", "", documents]];
  for (const [parent, name, path, versions] of queue) {
    const [base, local, remote] = versions;
    const kinds = versions.slice(base === undefined ? 1 : 0).map((it) => kind(name, it));
    const shared = new Set(kinds).size === 1 && kinds[0];
    if (shared === "uses") {
      parent[name] = Math.max(local - (base ?? 0) + remote, 0);
    } else if (shared === "tags") {
      const votes = (tag) => local.includes(tag) + remote.includes(tag) - (base ?? []).includes(tag);
      parent[name] = [...new Set(local.concat(remote).sort())].filter((tag) => votes(tag) > 0);
    } else if (shared) {
      const ids = shared === "panels" && versions.map((list) => (list ?? []).map((record) => record.__KEY__));
      const objects = ids ? ids.map((list, side) => Object.fromEntries(list.map((id, at) => [id, versions[side][at]]))) : versions;
      parent[name] = Object.create(null);
      if (ids) lists.push([parent, name, ids]);
      for (const key of Object.keys({ ...objects[1], ...objects[2] })) {
        const step = key.replace(/[~/]/g, (it) => (it === "~" ? "~0" : "~1"));
        queue.push([parent[name], key, `${path}/${step}`, objects.map((object) => own(object, key))]);
      }
    } else {
      const changed = [__WINNER__, local, remote].filter((side) => canonical(side) !== canonical(base));
      if (new Set(changed.map(canonical)).size > 1) conflicts.push(path);
      const result = changed.length === 0 ? base : changed.find((side) => side !== undefined);
      if (result !== undefined) parent[name] = result;
    }
  }
  for (const [parent, name, ids] of lists) parent[name] = order(ids, parent[name]);
  return { __LIST__: conflicts.sort(), merged: top.merged };
}
