import { answer, input, report } from "./harness.mjs";

function size({ name, hooks }) {
  const builds = answer(`ci/${name}.json`).map((options) => new Set(options));
  const compiles = (needs) => (build) => Object.entries(needs).every(([option, on]) => build.has(option) === on);
  const missed = Object.keys(hooks).find((hook) => !builds.some(compiles(hooks[hook])));
  if (missed) throw new Error(`no build compiles ${missed}`);
  return builds.length;
}

const aspects = {};
for (const product of input("products.json")) {
  let builds;
  for (const [tier, limit] of Object.entries(product.limits)) {
    aspects[`${product.name}-${tier}`] = () => (builds ??= size(product)) <= limit || `${builds} builds, over ${limit}`;
  }
}
await report(aspects);
