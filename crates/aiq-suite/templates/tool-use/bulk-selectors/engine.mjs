// Applies a script of bulk changes to a fleet.

const MAX_TERMS = __MAX_TERMS__;

function parseTerm(fleet, term) {
  const [, label, operator, list] = /^(\w+)(!?=)([\w,]+)$/.exec(term) ?? [];
  if (!Object.hasOwn(fleet.labels, label)) throw new Error(`${term} is not a term on a known label`);
  const values = list.split(",");
  const unknown = values.find((value) => !fleet.labels[label].includes(value));
  if (unknown !== undefined) throw new Error(`${label} has no value "${unknown}"`);
  const column = fleet.columns.indexOf(label);
  return (host) => values.includes(host[column]) === (operator === "=");
}

/** The hosts that match every term. */
export function select(fleet, terms) {
  if (terms.length < 1 || terms.length > MAX_TERMS) throw new Error(`a selector has 1 to ${MAX_TERMS} terms`);
  return terms.reduce((hosts, term) => hosts.filter(parseTerm(fleet, term)), fleet.hosts);
}

/** The number of commands. Throws unless every host ends on its target. */
export function cost(fleet, script) {
  const profiles = new Map();
  let commands = 0;
  for (const [index, line] of script.split("\n").entries()) {
    const [verb, profile, where, ...terms] = line.split("#")[0].trim().split(/\s+/);
    if (verb === "") continue;
    try {
      if (verb !== "set" || where !== "where") throw new Error("expected set PROFILE where TERM...");
      if (!fleet.profiles.includes(profile)) throw new Error(`there is no profile ${profile}`);
      for (const [id, target] of select(fleet, terms)) {
        if (target === "frozen") throw new Error(`it selects ${id}, which is frozen`);
        profiles.set(id, profile);
      }
    } catch (error) {
      throw new Error(`line ${index + 1}: ${error.message}`, { cause: error });
    }
    commands += 1;
  }
  const astray = fleet.hosts.filter(([id, target]) => target !== "frozen" && target !== (profiles.get(id) ?? "stock"));
  if (astray.length > 0) throw new Error(`${astray.length} hosts miss their targets, such as ${astray[0][0]}`);
  return commands;
}
