import { main, read, text, verdicts } from "./cli.mjs";
import { cost, select } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/fleet.mjs COMMAND

  describe FLEET         A fleet's labels, profiles and budgets
  hosts FLEET [TERM...]  Its hosts as CSV, or those that a selector matches
  rehearse [FLEET...]    Dry-run changes/FLEET.txt
  publish                Submit all the scripts as they are, and write the receipt

A script has one command a line, and # starts a comment:

  set PROFILE where __SELECTOR__

A term is LABEL=VALUE,VALUE,... (any of them) or LABEL!=VALUE,VALUE,... (none of them). A command selects the hosts
that match all its terms. Commands run from the top, so a later one overrides an earlier one, and only the end
result counts. A host whose target is "frozen" may not be selected by any command.`;

const load = (name) => read(`fleets/${name}.json`);

function describe(name) {
  const { hosts, labels, profiles, budgets } = load(name);
  return JSON.stringify({ hosts: hosts.length, labels, profiles, budgets });
}

function hosts(name, ...terms) {
  const fleet = load(name);
  return [fleet.columns, ...(terms.length > 0 ? select(fleet, terms) : fleet.hosts)].join("\n");
}

function rehearse(name) {
  const count = cost(load(name), text(`changes/${name}.txt`));
  return `right, in ${count} commands; ${verdicts(load(name).budgets, count)}`;
}

await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { describe, hosts } });
