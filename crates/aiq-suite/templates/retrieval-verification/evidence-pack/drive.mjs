import { answer, input, report } from "./harness.mjs";

function size({ name, controls, admissible }) {
  const cited = new Set(answer(`packs/${name}.json`));
  const supported = new Set();
  for (const id of cited) {
    if (typeof id !== "string" || !Object.hasOwn(admissible, id)) throw new Error(`${id} is not admissible`);
    for (const control of admissible[id]) supported.add(control);
  }
  if (supported.size < controls) throw new Error(`${controls - supported.size} controls have no support`);
  return cited.size;
}

const aspects = {};
for (const audit of input("audits.json")) {
  for (const [tier, limit] of Object.entries(audit.limits)) {
    aspects[`${audit.name}-${tier}`] = () => size(audit) <= limit || `${size(audit)} reports, over ${limit}`;
  }
}
await report(aspects);
