import { main, read, text, verdicts } from "./cli.mjs";
import { cost, simulate } from "./engine.mjs";

const HELP = `Usage, from the workspace's root: node tools/robot.mjs COMMAND

  describe LIBRARY           A library's budgets, and the loops of slots that each drive turns
  dry-run LIBRARY [MOVE...]  Each slot's cartridge and target as CSV, after moves such as "back ring-2"
  rehearse [LIBRARY...]      Run plans/LIBRARY.txt, and compare its moves with the budgets
  publish                    Submit all the plans as they are, and write the receipt

A plan has one move a line, and # starts a comment:

  forward DRIVE
  back DRIVE

Going forward, every cartridge on the drive passes to the next slot of its loop, and the last to the first. Going
back undoes that. A ring has one long loop. A shuttle has many loops of two slots, so it does the same in either
direction. Only the final layout counts. The tool reads all of this from libraries/LIBRARY.json.`;

const load = (name) => read(`libraries/${name}.json`);

function describe(name) {
  const { budgets, drives } = load(name);
  const row = (drive) => `${drive.name}: ${drive.loops.map((slots) => `(${slots.join(" ")})`).join(" ")}`;
  return [`budgets: ${JSON.stringify(budgets)}`, ...drives.map(row)].join("\n");
}

function dryRun(name, ...moves) {
  const library = load(name);
  const { layout } = simulate(library, moves.join("\n"));
  const rows = [...layout].map(([slot, cartridge]) => [slot, cartridge, library.target[slot]]);
  return ["slot,cartridge,target", ...rows].join("\n");
}

function rehearse(name) {
  const count = cost(load(name), text(`plans/${name}.txt`));
  return `right, in ${count} moves; ${verdicts(load(name).budgets, count)}`;
}

await main({ help: HELP, parts: "__PARTS__".split(","), rehearse, commands: { describe, "dry-run": dryRun } });
