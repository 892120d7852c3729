import { main, read, text } from "./cli.mjs";
import { parseDecisions } from "./decisions.mjs";

const HELP = `Usage, from the workspace's root: node tools/console.mjs COMMAND

  datasheet APPLIANCE             Its console commands, and the most modes that it can have
  history APPLIANCE [COMMAND...]  Past batches and their results; only those that start with the commands
  queue APPLIANCE                 The batches that await a decision
  rehearse [APPLIANCE...]         Check the form of decisions/APPLIANCE.txt, but not whether it is right
  publish                         Submit all the decisions as they are, and write the receipt

An appliance is always in one of its modes, which it does not show. Every batch starts in the same mode. The mode
and the next command alone decide the next mode, and the mode at the end of the batch alone decides whether it
commits. The commands' names say nothing of their effect, and the appliances have nothing in common.
The history has no errors. Queued batches are drawn from the same traffic as past ones.

A decisions file has one line for each queued batch, in any order:

  send q001
  hold q002`;

const rows = (name, file) => text(`appliances/${name}/${file}`).trimEnd().split("\n");

function history(name, ...opening) {
  const opens = (row) => opening.every((command, index) => row.split(" ")[index + 1] === command);
  return rows(name, "history.log").filter(opens).join("\n");
}

function rehearse(name) {
  const ids = rows(name, "queue.txt").map((row) => row.split(" ")[0]);
  const decisions = [...parseDecisions(text(`decisions/${name}.txt`), ids).values()];
  return `well formed; sends ${decisions.filter((decision) => decision === "send").length} of ${ids.length}`;
}

const commands = {
  history,
  datasheet: (name) => JSON.stringify(read(`appliances/${name}/datasheet.json`)),
  queue: (name) => rows(name, "queue.txt").join("\n"),
};
await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands });
