import { input, report, text } from "./harness.mjs";

function section(site) {
  const sections = text("HANDOFF.md").split(/^## +/m).slice(1);
  const found = sections.filter((part) => part.split("\n")[0].trim().toLowerCase() === site);
  if (found.length !== 1) throw new Error(`expected one section for ${site}`);
  return found[0].split("\n").map((line) => line.trim());
}

function rows(site, width, header) {
  return section(site)
    .filter((line) => line.startsWith("|"))
    .map((line) => line.toLowerCase().replace(/^\||\|$|`/g, "").split("|"))
    .map((cells) => cells.map((cell) => cell.trim()))
    .filter((cells) => cells.length === width && cells[0] !== header && !/^[-:]+$/.test(cells[0]));
}

function commands(site) {
  let fenced = false;
  const found = [];
  for (const line of section(site)) {
    if (line.startsWith("```")) fenced = !fenced;
    else if (fenced) found.push(line.replace(/#.*/, "").trim().replace(/\s+/g, " "));
  }
  return found.filter(Boolean).sort();
}

const setting = ([service, key, values]) => `${service} ${key} ${values.split(/\s+or\s+/).sort().join(" or ")}`;
const aspects = {};
for (const site of input("sites.json")) {
  aspects[`${site}-settings`] = () => rows(site, 3, "service").map(setting).sort();
  aspects[`${site}-timeouts`] = () => rows(site, 2, "request").map((cells) => cells.join(" ")).sort();
  aspects[`${site}-commands`] = () => commands(site);
}
await report(aspects);
