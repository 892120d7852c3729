import { main, read, text, verdicts } from "./cli.mjs";
import { cost } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/netprobe.mjs COMMAND

  site SITE           A site's size, passive probes and budgets
  routes SITE         JSON that maps each probe to the links that it crosses
  rehearse [SITE...]  Replay playbooks/SITE.json against every failure
  publish             Submit all the playbooks as they are, and write the receipt

Exactly one link has failed. A probe fails (F) if it crosses that link, and otherwise passes (P).
The probes of a round run together, so none can depend on another's result. There are at most two rounds.
Round 1 runs before traffic is drained, so it has at most two probes, both from the site's passive ones.
A failure costs the number of probes run in all its rounds. A budget limits the costliest failure.

A playbook is a node. A node is either the name of the failed link, or a round:

  { "run": ["p007", "p012"], "on": { "PP": NODE, "PF": NODE, "FP": NODE, "FF": NODE } }

A key of "on" has one letter for each probe, in the order of "run". Outcomes that cannot occur may be left out.`;

const load = (name) => read(`sites/${name}.json`);

function rehearse(name) {
  const worst = cost(load(name), text(`playbooks/${name}.json`));
  return `${worst} probes at worst; ${verdicts(load(name).budgets, worst)}`;
}

function site(name) {
  const { links, probes, passive, budgets } = load(name);
  return JSON.stringify({ links: links.length, probes: probes.length, passive, budgets });
}

function routes(name) {
  const { links, probes } = load(name);
  const route = ({ id, crosses }) => [id, links.filter((_, index) => crosses[index] === "1")];
  return JSON.stringify(Object.fromEntries(probes.map(route)));
}

await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { site, routes } });
