import { input, report, text } from "./harness.mjs";

function size({ name, files }) {
  const lines = text(`owners/${name}.txt`).split("\n").map((line) => line.trim());
  const rules = lines.filter((line) => line && !line.startsWith("#")).map((line) => {
    const [pattern, owner, ...rest] = line.split(/\s+/);
    const segments = pattern.split("/");
    // #if DEEP
    if (segments.length !== files[0][0].split("/").length || !owner || rest.length > 0) throw new Error(`not a rule: ${line}`);
    const named = [...segments.entries()].filter(([, it]) => it !== "*");
    if (named.length > __MAX_NAMED__) throw new Error(`too many segments other than *: ${line}`);
    // #else
    if (segments.length !== 6 || !owner || rest.length > 0) throw new Error(`not a rule: ${line}`);
    // #end
    return {
      // #if DEEP
      named: named.map(([at, it]) => [at, /^\{.*\}$/.test(it) ? it.slice(1, -1).split(",") : [it]]),
      // #else
      segments,
      // #end
      owner,
    };
  });
  for (const [path, owner] of files) {
    const names = path.split("/");
    const rule = rules.findLast(
      // #if DEEP
      ({ named }) => named.every(([at, listed]) => listed.includes(names[at])),
      // #else
      ({ segments }) => segments.every((it, at) => it === "*" || it === names[at]),
      // #end
    );
    if (rule?.owner !== owner) throw new Error(`${path} is not given to ${owner}`);
  }
  return rules.length;
}

const aspects = {};
for (const repository of input("repositories.json")) {
  let rules;
  for (const [tier, limit] of Object.entries(repository.limits)) {
    aspects[`${repository.name}-${tier}`] = () => (rules ??= size(repository)) <= limit || `${rules} rules, over ${limit}`;
  }
}
await report(aspects);
