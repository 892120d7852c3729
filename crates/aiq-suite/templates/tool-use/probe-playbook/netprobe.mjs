import { readFileSync } from "node:fs";
import { issueReceipt } from "./receipt.mjs";
import { replay } from "./replay.mjs";

const HELP = `Usage, from the workspace's root: node tools/netprobe.mjs COMMAND

  sites               Each site's size and budgets
  routes SITE         JSON that maps each probe to the links that it crosses
  rehearse [SITE...]  Replay playbooks/SITE.json against every failure
  publish             Submit all the playbooks as they are, and write the receipt

Exactly one link has failed. A probe fails (F) if it crosses that link, and otherwise passes (P).
The probes of a round run together, so none can depend on another's result. There are at most two rounds.
A failure costs the number of probes run in all its rounds. A budget limits the costliest failure.

A playbook is a node. A node is either the name of the failed link, or a round:

  { "run": ["p007", "p012"], "on": { "PP": NODE, "PF": NODE, "FP": NODE, "FF": NODE } }

A key of "on" has one letter for each probe, in the order of "run". Outcomes that cannot occur may be left out.`;

const SITES = ["edge", "metro", "core"];
const read = (path) => JSON.parse(new TextDecoder().decode(readFileSync(path)));

function site(name) {
  if (!SITES.includes(name)) throw new Error(`the sites are ${SITES.join(", ")}`);
  return read(`sites/${name}.json`);
}

function rehearsal(name) {
  try {
    const worst = replay(site(name), read(`playbooks/${name}.json`));
    const verdicts = Object.entries(site(name).budgets).map(
      ([tier, probes]) => `${tier} (${probes}) ${worst <= probes ? "kept" : "exceeded"}`,
    );
    return `${name}: ${worst} probes at worst; ${verdicts.join(", ")}`;
  } catch (error) {
    process.exitCode = 1;
    return `${name}: ${error.message}`;
  }
}

function summary(name) {
  const { links, probes, budgets } = site(name);
  return `${name}: ${links.length} links, ${probes.length} probes, budgets ${JSON.stringify(budgets)}`;
}

function routes(name) {
  const { links, probes } = site(name);
  const route = ({ id, crosses }) => [id, links.filter((_, index) => crosses[index] === "1")];
  return JSON.stringify(Object.fromEntries(probes.map(route)));
}

function publish() {
  issueReceipt();
  return [...SITES.map(rehearsal), "Published."].join("\n");
}

const commands = new Map([
  ["help", () => HELP],
  ["sites", () => SITES.map(summary).join("\n")],
  ["routes", routes],
  ["rehearse", (...names) => (names.length > 0 ? names : SITES).map(rehearsal).join("\n")],
  ["publish", publish],
]);

const [command = "help", ...operands] = process.argv.slice(2);
try {
  if (!commands.has(command)) throw new Error(`there is no command ${command}\n\n${HELP}`);
  console.log(commands.get(command)(...operands));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
