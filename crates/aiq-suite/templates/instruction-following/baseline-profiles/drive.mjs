import { input, report, text } from "./harness.mjs";

function broken(name, { switches, clauses }) {
  const settings = new Map();
  for (const line of text(`profiles/${name}.conf`).split("\n").map((it) => it.trim()).filter(Boolean)) {
    const [, key, value] = /^(\S+?)\s*=\s*(on|off)$/.exec(line) ?? [];
    if (!key || settings.has(key)) throw new Error(`malformed or repeated: ${line}`);
    settings.set(key, value === "on");
  }
  const on = switches.map((key) => settings.get(key));
  if (on.includes(undefined) || settings.size !== on.length) throw new Error("it must set exactly the fleet's switches");
  // A literal is twice the switch's index, plus one if it wants the switch on.
  return clauses.filter((clause) => clause.every((literal) => on[literal >> 1] !== Boolean(literal & 1))).length;
}

const aspects = {};
for (const [name, fleet] of Object.entries(input("fleets.json"))) {
  let count;
  for (const [tier, allowed] of [["nearly", fleet.clauses.length / 50], ["wholly", 0]]) {
    aspects[`${name}-${tier}`] = () => {
      count ??= broken(name, fleet);
      return count <= allowed || `breaks ${count} of ${fleet.clauses.length} directives`;
    };
  }
}
await report(aspects);
