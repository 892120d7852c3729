export const entry = "src/select.mjs";
export const better = "higher";

const SECONDS = 60;

/** @type {Judge["judge"]} */
export function judge(submission, { modules, tests, changes }) {
  const costs = new Map(tests.map((test) => [test.name, test.seconds]));
  submission.call("prepare", modules, tests);
  let shown = 0;
  let failures = 0;
  for (const { failed, ...change } of changes) {
    const chosen = submission.call("select", change);
    let left = SECONDS;
    for (const name of new Set(Array.isArray(chosen) ? chosen : [])) {
      if (!(costs.get(name) <= left)) continue;
      left -= costs.get(name);
      if (failed.includes(name)) shown++;
    }
    failures += failed.length;
  }
  return { figure: shown / failures };
}
