import { main, read, text, verdicts } from "./cli.mjs";
import { cost, cuts } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/statectl.mjs COMMAND

  stack STACK          A stack's resource counts, move limit and budgets
  live STACK           The peerings in the state, one a line
  configured STACK     The peerings in the new configuration, one a line
  plan STACK           The live peerings that would be cut after moves/STACK.txt
  rehearse [STACK...]  Count those cuts, and compare them with the budgets
  publish              Submit all the scripts as they are, and write the receipt

The state and the configuration have the same addresses, TYPE[0] onwards. A peering joins two resources and has
no direction. A live peering follows its resources when they move. It is cut unless the configuration peers the
addresses where they end. Creating a peering costs nothing.

A script has one move a line, and # starts a comment:

  mv FROM TO

TO must be vacant and of the resource's type. One extra address, "spare", holds a resource of any type, and must
be vacant at the end. A script may not have more moves than the stack's limit.`;

const load = (name) => read(`stacks/${name}.json`);
const script = (name) => text(`moves/${name}.txt`);
const listing = (key) => (name) => load(name)[key].map((ends) => ends.join(" ")).join("\n");

function stack(name) {
  const { resources, maxMoves, budgets } = load(name);
  return JSON.stringify({ resources, maxMoves, budgets });
}

function rehearse(name) {
  const count = cost(load(name), script(name));
  return `${count} peerings cut; ${verdicts(load(name).budgets, count)}`;
}

const plan = (name) => cuts(load(name), script(name)).join("\n");
const commands = { stack, plan, live: listing("live"), configured: listing("configured") };
await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands });
