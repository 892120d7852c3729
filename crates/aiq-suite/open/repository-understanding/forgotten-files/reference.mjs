// Weighs every feature and job that could be behind the commit, and names the files most likely to be missing.
import known from "./known.mjs";

const { features, jobs, mirrored, unchecked, strayRate, twinSlip } = known;
const featureOf = new Map();
let allFiles;
let rows;

export function prepare(files) {
  allFiles = files;
  rows = new Map(files.map(({ path }, at) => [path, at]));
  for (const feature of features)
    for (const file of feature.files.slice(0, mirrored.length)) featureOf.set(file, feature);
}

/** The files that work on a feature can touch, with the chance that each is then forgotten. */
function reach(feature, slips) {
  const found = [];
  for (let slot = 0; slot < slips.length; slot++) {
    const own = feature.files[slot];
    const copy = mirrored[slot] && feature.twin >= 0 ? features[feature.twin].files[slot] : -1;
    if (own >= 0)
      found.push({ file: own, slot, strength: feature.upkeep[slot], slip: slips[slot], share: 0, total: 0 });
    if (copy >= 0) found.push({ file: copy, slot, strength: mirrored[slot], slip: twinSlip, share: 0, total: 0 });
  }
  return found;
}

export function remind({ author, verb, branch, paths }) {
  const habit = known.habits[known.authors.find(({ login }) => login === author).habit];
  const slips = habit.map((slip, slot) => (branch === unchecked.branch && unchecked.slots[slot]) || slip);
  const shown = paths.map((path) => rows.get(path));
  const said = known.verbs.indexOf(verb);
  const scores = new Map();
  for (const feature of new Set(shown.map((file) => featureOf.get(file)).filter(Boolean))) {
    const reached = reach(feature, slips);
    const present = reached.filter(({ file }) => shown.includes(file));
    const absent = reached.filter(({ file }) => !shown.includes(file));
    for (const { touches, verbs } of jobs) {
      let weight = feature.demand * verbs[said];
      for (const { slot, strength, slip } of present) weight *= (touches[slot] * strength * (1 - slip)) / strayRate + 1;
      for (const it of absent) {
        const needed = touches[it.slot] * it.strength;
        const unseen = 1 - needed * (1 - it.slip);
        weight *= unseen;
        it.share = (needed * it.slip) / unseen;
      }
      for (const it of absent) it.total += weight * it.share;
    }
    for (const { file, total } of absent) scores.set(file, (scores.get(file) ?? 0) + total);
  }
  return [...scores.keys()]
    .sort((a, b) => scores.get(b) - scores.get(a))
    .slice(0, 3)
    .map((file) => allFiles[file].path);
}
