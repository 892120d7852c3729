// Follows the receiver back to its origin, carries the chance of each stack forward, and names the likeliest target.
import known from "./known.mjs";

const { byRole, standby, chances } = known;
const stackNamed = new Map(known.nicknames.flatMap((names, stack) => names.map((name) => [name, stack])));
const classesWith = new Map();

export function prepare(classes) {
  for (const role of byRole) {
    const base = classes.find(({ name }) => name === role[0].parent);
    for (const method of [...base.methods, ...role.map(({ extra }) => extra)]) classesWith.set(method, role);
  }
}

function start(origin, isSwapped) {
  const usual = isSwapped ? standby[known.origins[origin]] : known.origins[origin];
  return standby.map((_, stack) => (1 - chances.usual) / standby.length + (stack === usual ? chances.usual : 0));
}

function follow(weights, attribute) {
  const leads = known.attributes[attribute];
  if (leads === "same") return weights;
  const moved = weights.map(() => 0);
  weights.forEach((weight, stack) => (moved[leads === "standby" ? standby[stack] : leads] += weight));
  return moved;
}

/** A nickname is given where a variable first appears, and tells the stack of what it holds then. */
function named(weights, variable) {
  const told = stackNamed.get(variable.replace(/_+$/, ""));
  return told === undefined ? weights : weights.map((weight, stack) => (stack === told ? weight : 0));
}

/** The weight of each stack for what `variable` holds after line `at`. */
function infer(site, variable, at) {
  const line = site.code[at];
  if (line.startsWith("def ")) return named(start(site.module, site.code.includes(`@${known.forCallers}`)), variable);
  const [subject, first, second] = line.match(/\w+/g);
  if (subject !== variable) return infer(site, variable, at - 1);
  if (first === "locate") return named(start(line.split("'")[1], site.code.includes(`@${known.forKeys}`)), variable);
  if (!second) {
    return infer(site, variable, at - 1).map((weight, stack) =>
      classesWith.get(first)[stack].extra === first ? weight : 0,
    );
  }
  const weights = follow(infer(site, first, at - 1), second);
  return first === variable ? weights : named(weights, variable);
}

export function resolve(site) {
  const [, receiver, method] = site.code.at(-1).match(/\w+/g);
  const totals = new Map();
  infer(site, receiver, site.code.length - 2).forEach((weight, stack) => {
    const { name, parent, methods } = classesWith.get(method)[stack];
    const target = methods.includes(method) ? name : parent;
    totals.set(target, (totals.get(target) ?? 0) + weight);
  });
  return [...totals].reduce((best, it) => (it[1] > best[1] ? it : best))[0];
}
