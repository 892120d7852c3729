/** Throws unless weakening these sites frees every leaked object and no needed one. */
export function verify({ roots, references, leaked, needed }, sites) {
  if (!Array.isArray(sites)) throw new Error("the answer is a list of sites");
  const unknown = sites.filter((site) => typeof site !== "string" || !Object.hasOwn(references, site));
  if (unknown.length > 0) throw new Error(`there is no site ${JSON.stringify(unknown[0])}`);
  const weak = new Set(sites);
  const held = [];
  for (const site of Object.keys(references)) {
    if (!weak.has(site)) references[site].forEach((pair) => (held[pair[0]] ??= []).push(pair[1]));
  }
  const alive = new Set(roots);
  alive.forEach((object) => held[object]?.forEach((next) => alive.add(next)));
  const kept = leaked.filter((object) => alive.has(object)).length;
  const lost = needed.filter((object) => !alive.has(object)).length;
  if (kept + lost > 0) throw new Error(`${kept} leaked objects survive, and ${lost} needed ones are freed`);
  return true;
}
