// Works out each part's mean need and its supplier's chance of being late, and orders what is expected to cost least.
import known from "./known.mjs";

const byName = (rows) => new Map(rows.map((row) => [row.name, row]));
const assets = byName(known.assets);
const crews = byName(known.crews);
const suppliers = byName(known.suppliers);
let allParts;

export function prepare(parts) {
  allParts = parts;
}

function bestQuantity({ holding, shortage }, mean, late) {
  // The cost of each number of units on hand, less that of none, when the need is a Poisson count.
  const costs = [0];
  let chance = Math.exp(-mean);
  let enough = chance;
  let best = 0;
  let least = 0;
  for (let units = 1; units < 3 * mean + 6; units++) {
    costs.push(costs[units - 1] + holding * enough - shortage * (1 - enough));
    chance *= mean / units;
    enough += chance;
    const cost = (1 - late) * costs[units] + late * costs[units >> 1];
    if (cost >= least) continue;
    best = units;
    least = cost;
  }
  return best;
}

export function order({ month, site, jobs }) {
  const means = allParts.map(() => known.stray);
  for (const [procedure, asset, crew, hours] of jobs) {
    const { build } = assets.get(asset);
    for (const opened of known.procedures[procedure]) {
      for (const { byBuild, rate } of known.assemblies[opened]) means[byBuild[build]] += rate;
    }
    const overhaul = known.overhauls[build];
    if (hours >= overhaul.fromHours) for (const part of overhaul.parts) means[part] += overhaul.rate;
    means[crews.get(crew).pet] += crews.get(crew).rate;
  }
  const quantities = {};
  allParts.forEach((part, at) => {
    const { busyFrom, far } = suppliers.get(part.supplier);
    const isStrained = (month - busyFrom + 12) % 12 < 3 || site === far;
    const units = bestQuantity(part, means[at], isStrained ? known.lateness.strained : known.lateness.usual);
    if (units) quantities[part.name] = units;
  });
  return quantities;
}
