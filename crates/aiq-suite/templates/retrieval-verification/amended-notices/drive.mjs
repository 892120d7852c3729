import { answer, input, report } from "./harness.mjs";

const findingsOf = (ids) => () => {
  const findings = answer("out/findings.json");
  const each = (read) => Object.fromEntries(ids.map((id) => [id, read(findings[id] ?? {})]));
  return {
    periods: each(({ verdict, days }) => [verdict, days]),
    sources: each(({ sources }) => (Array.isArray(sources) ? [...new Set(sources)].sort() : null)),
  };
};

await report(Object.fromEntries(Object.entries(input("groups.json")).map(([name, ids]) => [name, findingsOf(ids)])));
