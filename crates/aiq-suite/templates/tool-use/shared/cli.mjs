// The command line that the team's tools share.
import { readFileSync } from "node:fs";
import { issueReceipt } from "./receipt.mjs";

export const text = (path) => new TextDecoder().decode(readFileSync(path));
export const read = (path) => JSON.parse(text(path));

/** Says which of `{ tier: limit }` a cost keeps. */
export const verdicts = (budgets, cost) =>
  Object.entries(budgets)
    .map(([tier, limit]) => `${tier} (${limit}) ${cost <= limit ? "kept" : "exceeded"}`)
    .join(", ");

/** Runs `help`, `rehearse [PART...]`, `publish` or one of `commands`, whose first operand is a part. */
export async function main({ help, parts, rehearse, commands = {} }) {
  const known = (part) => {
    if (!parts.includes(part)) throw new Error(`name one of ${parts.join(", ")}`);
    return part;
  };
  async function rehearsals(chosen) {
    for (const part of chosen) {
      try {
        console.log(`${part}: ${await rehearse(part)}`);
      } catch (error) {
        console.log(`${part}: ${error.message}`);
        process.exitCode = 1;
      }
    }
  }

  const [command = "help", ...operands] = process.argv.slice(2);
  try {
    if (command === "help") console.log(help);
    else if (command === "rehearse") await rehearsals(operands.length > 0 ? operands.map(known) : parts);
    else if (command === "publish") {
      issueReceipt();
      await rehearsals(parts);
      console.log("Published.");
      process.exitCode = 0;
    } else if (Object.hasOwn(commands, command)) {
      console.log(commands[command](known(operands[0]), ...operands.slice(1)));
    } else throw new Error(`there is no command ${command}\n\n${help}`);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 2;
  }
}
