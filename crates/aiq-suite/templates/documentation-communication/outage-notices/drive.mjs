import { readdirSync } from "node:fs";
import { input, report, text } from "./harness.mjs";

const { customers, components } = input("names.json");
const OUTAGE = /^Outage: (.+?) \((\d+) min\); cause: (.+?)\s*$/gm;

const each = (read) => () => {
  const names = readdirSync("notices").map((file) => file.replace(/\.txt$/, "")).sort();
  return Object.fromEntries(names.map((name) => [name, read(text(`notices/${name}.txt`), name)]));
};
const outages = (notice) => [...notice.matchAll(OUTAGE)];
const stated = (pattern) => each((notice) => [...notice.matchAll(pattern)].map((found) => Number(found[1])));

await report({
  recipients: each((notice, name) => {
    const secrets = [...components, ...customers.filter((other) => other !== name)];
    return secrets.filter((secret) => notice.toLowerCase().includes(secret));
  }),
  periods: each((notice) => outages(notice).map((found) => found[1])),
  durations: each((notice) => outages(notice).map((found) => Number(found[2]))),
  causes: each((notice) => outages(notice).map((found) => found[3].split(/,\s*/).sort())),
  counted: stated(/^Counted: (\d+) min\s*$/gm),
  credits: stated(/^Credit: (\d+\.\d\d)\s*$/gm),
});
