import { input, report, text } from "./harness.mjs";

function cost(service, size) {
  const needs = input(`needs/${service}.json`);
  const batch = text(`plan/${service}.txt`).split("\n").map((line) => line.trim()).filter(Boolean);
  if (batch.length !== size || new Set(batch).size !== size) throw new Error(`it must name ${size} different handlers`);
  const needed = batch.flatMap((name) => {
    if (!Object.hasOwn(needs, name)) throw new Error(`not a handler: ${name}`);
    return needs[name];
  });
  return new Set(needed).size;
}

const aspects = {};
for (const [name, service] of Object.entries(input("services.json"))) {
  let count;
  for (const [tier, limit] of Object.entries(service.limits)) {
    aspects[`${name}-${tier}`] = () => {
      count ??= cost(name, service.size);
      return count <= limit || `needs ${count} shared modules`;
    };
  }
}
await report(aspects);
